using System.Collections.Immutable;
using System.Runtime.Serialization;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;
using YukkuriMovieMaker.UndoRedo;

namespace YukkuriMovieMaker.Commons;

public enum AnimationType
{
    なし = 0,
    直線移動 = 1,
    瞬間移動 = 3,
    移動量指定 = 5,
    ランダム移動 = 6,
    反復移動 = 8,
    補間移動 = 15,
    加減速移動 = 103,
    Linear_Bezier = 100000,
    Interpolation_Bezier = 100001,
}

public static class AnimationTypeEx
{
    public static bool IsKeyFrameSupported(this AnimationType type) => type is not
        (AnimationType.なし or AnimationType.移動量指定 or AnimationType.ランダム移動 or AnimationType.反復移動);
}

public sealed class AnimationValue : UndoRedoable
{
    public double Value { get; set => Set(ref field, value); }
}

public sealed class KeyFrames : UndoRedoable
{
    public ImmutableList<int> Frames { get; set => Set(ref field, value); } = [];
    public int Count => Frames.Count;

    internal event Action<int>? Inserting;
    internal event Action<int>? Removing;

    public int Insert(int frame)
    {
        var index = Frames.Count(existing => existing < frame);
        Inserting?.Invoke(frame);
        Frames = Frames.Insert(index, frame);
        return index;
    }

    public void Remove(int frame) => RemoveAt(Frames.IndexOf(frame));

    public void RemoveAt(int index)
    {
        Removing?.Invoke(index);
        Frames = Frames.RemoveAt(index);
    }

    // Count is saved but never loaded.
    [OnDeserialized]
    void OnLoaded(StreamingContext context) => UnknownFields = null;
}

public sealed class Animation : UndoRedoable
{
    static readonly JRaw StraightBezier = new("""
        {"Points":[{"Point":{"X":0.0,"Y":0.0},"ControlPoint1":{"X":-0.3,"Y":-0.3},"ControlPoint2":{"X":0.3,"Y":0.3}},{"Point":{"X":1.0,"Y":1.0},"ControlPoint1":{"X":-0.3,"Y":-0.3},"ControlPoint2":{"X":0.3,"Y":0.3}}],"IsQuadratic":false}
        """);
    int length = 1;
    int fps = 60;

    public Animation(double defaultValue, double minValue = -100_000, double maxValue = 100_000)
    {
        (DefaultValue, MinValue, MaxValue) = (defaultValue, minValue, maxValue);
        Fill([defaultValue]);
    }

    public ImmutableList<AnimationValue> Values { get; set => Set(ref field, value); } = [];
    public double Span { get; set => Set(ref field, value); }
    public AnimationType AnimationType { get; set => Set(ref field, value); }
    public JRaw Bezier { get; set => Set(ref field, value); } = StraightBezier;
    [JsonIgnore] public double DefaultValue { get; }
    [JsonIgnore] public double MinValue { get; }
    [JsonIgnore] public double MaxValue { get; }
    [JsonIgnore] public KeyFrames? KeyFrames { get; private set; }

    public double GetFirstValue() => Values[0].Value;

    public void SetFirstValue(double value) => Values[0].Value = value;

    public void AddToEachValues(double amount) => Values.ForEach(value => value.Value += amount);

    public void SetAnimationParameters(int itemLength, int itemFps) => (length, fps) = (itemLength, itemFps);

    public void SetKeyFrames(KeyFrames keyFrames)
    {
        KeyFrames?.Inserting -= OnInserting;
        KeyFrames?.Removing -= OnRemoving;
        KeyFrames = keyFrames;
        keyFrames.Inserting += OnInserting;
        keyFrames.Removing += OnRemoving;
    }

    public void CopyFrom(Animation source)
    {
        (AnimationType, Span, Bezier) = (source.AnimationType, source.Span, source.Bezier);
        Fill(source.Values.Select(value => value.Value));
    }

    public void BeginEdit() { }

    public ValueTask EndEditAsync()
    {
        var count = AnimationType.IsKeyFrameSupported() ? (KeyFrames?.Count ?? 0) + 2
            : AnimationType == AnimationType.なし ? 1 : 2;
        if (count != Values.Count)
            Fill(Enumerable.Range(0, count).Select(At));
        return ValueTask.CompletedTask;
    }

    /// <summary>Every curve but a jump is drawn as a straight line.</summary>
    public double GetValue(long frame, long totalFrames, int framesPerSecond)
    {
        if (!AnimationType.IsKeyFrameSupported())
            return GetFirstValue();
        long[] stops = [0, .. KeyFrames?.Frames ?? [], totalFrames];
        var index = Math.Max(0, Array.FindLastIndex(stops, stops.Length - 2, stop => stop <= frame));
        var progress = AnimationType == AnimationType.瞬間移動 ? 0
            : (double)(frame - stops[index]) / Math.Max(1, stops[index + 1] - stops[index]);
        return At(index) + (At(index + 1) - At(index)) * progress;
    }

    double At(int index) => Values[Math.Min(index, Values.Count - 1)].Value;

    void Fill(IEnumerable<double> values) => Values = [.. values.Select(value => new AnimationValue { Value = value })];

    void OnInserting(int frame)
    {
        if (AnimationType.IsKeyFrameSupported())
        {
            var index = Math.Min(Values.Count, KeyFrames!.Frames.Count(existing => existing < frame) + 1);
            Values = Values.Insert(index, new() { Value = GetValue(frame, length, fps) });
        }
    }

    void OnRemoving(int index)
    {
        if (AnimationType.IsKeyFrameSupported() && index + 2 < Values.Count)
            Values = Values.RemoveAt(index + 1);
    }

    [OnDeserialized]
    void MigrateFromAndTo(StreamingContext context)
    {
        if (UnknownFields is { } fields && fields.Remove("From", out var from) && fields.Remove("To", out var to))
            Fill(AnimationType == AnimationType.なし ? [(double)from] : [(double)from, (double)to]);
    }
}
