using YukkuriMovieMaker.Player.Audio.Effects;
using YukkuriMovieMaker.Project;
using YukkuriMovieMaker.Project.Items;

namespace StandIn;

/// <summary>The timeline's sound as interleaved stereo floats. A read never goes past the end of a frame.</summary>
sealed class Mix(Timeline timeline) : IAudioStream
{
    readonly Dictionary<IItem, Wave?> sounds = [];

    public int Hz => timeline.VideoInfo.Hz;
    public long Duration => FirstSample(timeline.Length) * 2;
    public long Position { get; private set; }

    int Fps => timeline.VideoInfo.FPS;

    public void Seek(TimeSpan time) => Seek((long)Math.Round(time.TotalSeconds * Hz) * 2);

    public void Seek(long position) => Position = Even(position);

    public int Read(float[] buffer, int offset, int count)
    {
        Faults.Pass("audio").Wait();
        var frame = (int)(((Position / 2 + 1) * Fps - 1) / Hz);
        count = (int)Math.Clamp(Math.Min(FirstSample(frame + 1) * 2, Duration) - Position, 0, Even(count));
        var block = buffer.AsSpan(offset, count);
        block.Clear();
        foreach (var item in Picture.ItemsAt(timeline, frame))
            if (item is ISoundItem source && (sounds.TryGetValue(item, out var wave) ? wave : sounds[item] = source.Sound) is { } sound)
                Add(item, sound, frame, block);
        Position += count;
        return count;
    }

    public void Dispose() { }

    void Add(BaseItem item, Wave sound, int frame, Span<float> block)
    {
        var source = (ISoundItem)item;
        var gain = (float)(source.Volume.GetValue(frame - item.Frame, item.Length, Fps) / 100 / 32768);
        var step = item.PlaybackRate / 100 * sound.Rate / Hz;
        var (first, skipped) = (Position / 2 - FirstSample(item.Frame), item.ContentOffset.TotalSeconds * sound.Rate);
        var (samples, looped) = (sound.Samples, source.IsLooped && sound.Samples.Length > 0);
        for (var index = 0; index < block.Length; index += 2)
        {
            var at = (long)(skipped + (first + index / 2) * step);
            at = looped ? at % samples.Length : at;
            if (at >= 0 && at < samples.Length)
                block[index + 1] = block[index] += samples[at] * gain;
        }
    }

    long FirstSample(int frame) => (long)frame * Hz / Fps;

    static long Even(long floats) => floats % 2 == 0 ? floats : throw new ArgumentException("An odd count swaps the channels.");
}
