using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Newtonsoft.Json.Linq;
using YukkuriMovieMaker.Project;
using YukkuriMovieMaker.Project.Items;

namespace StandIn;

/// <summary>
/// A frame as eight horizontal bands. Each visible item colours the band of its layer by a hash of its content.
/// The right quarter of a coloured band shows the frame number in binary. An empty frame is black.
/// </summary>
public sealed record Picture(int Width, int Height, int Frame, uint[] Bands)
{
    const int BandCount = 8;
    const int FrameBits = 16;
    const uint Opaque = 0xFF000000;
    static readonly string[] Unseen = ["Remark", "IsLocked", "Group", "VoiceCache", "Pronounce", "LipSyncFrames", "VoiceLength", "Volume", "Pan"];
    static readonly ConditionalWeakTable<BaseItem, Tuple<int, uint>> Colours = [];

    public static Picture Of(Scene scene, int frame, bool lipSync)
    {
        var bands = new uint[BandCount];
        var items = ItemsAt(scene.Timeline, frame).ToList();
        foreach (var item in items.Where(item => item is not (AudioItem or TachieItem { TachieItemParameter: null })))
        {
            var colour = Colour(item);
            if (item is TachieItem tachie && lipSync && items.OfType<VoiceItem>().Any(voice => voice.CharacterName == tachie.CharacterName))
                colour = ~colour;
            if (item is SceneItem nested && !scene.ParentScenes.Contains(nested.SceneId)
                && scene.Scenes.Timelines.Find(timeline => timeline.ID == nested.SceneId) is { } inner)
                colour = Of(new(inner, scene.Scenes, [.. scene.ParentScenes, scene.ID]), frame - item.Frame, lipSync)
                    .Bands.Aggregate(colour, (mixed, band) => mixed ^ band);
            // Never so dark that it passes for an empty band.
            bands[item.Layer % BandCount] = ((bands[item.Layer % BandCount] ^ colour) & 0xFFFFFF) | 0x004000;
        }
        return new(scene.Width, scene.Height, frame, bands);
    }

    public static IEnumerable<BaseItem> ItemsAt(Timeline timeline, int frame) => timeline.Items.Cast<BaseItem>().Where(item =>
        item.Frame <= frame && frame < item.Frame + item.Length && !item.IsHidden
        && !timeline.LayerSettings.Items.Exists(layer => layer.Layer == item.Layer && layer.IsHidden));

    public void Paint(byte[] bgra)
    {
        var pixels = MemoryMarshal.Cast<byte, uint>(bgra.AsSpan());
        var row = new uint[Width].AsSpan();
        var bitWidth = Width / 4 / FrameBits;
        for (var band = 0; band < BandCount; band++)
        {
            row.Fill(Opaque | Bands[band]);
            for (var bit = 0; bit < FrameBits && Bands[band] != 0; bit++)
                row.Slice(Width - (bit + 1) * bitWidth, bitWidth).Fill((Frame >> bit & 1) == 1 ? uint.MaxValue : Opaque);
            for (var y = band * Height / BandCount; y < (band + 1) * Height / BandCount; y++)
                row.CopyTo(pixels[(y * Width)..]);
        }
    }

    static uint Colour(BaseItem item)
    {
        var version = item.Version;
        if (Colours.TryGetValue(item, out var known) && known.Item1 == version)
            return known.Item2;
        var content = JObject.Parse(YukkuriMovieMaker.Json.Json.GetJsonText(item));
        var colour = Hash.Of(string.Concat(content.Properties().ExceptBy(Unseen, field => field.Name).Select(field => field.ToString(Newtonsoft.Json.Formatting.None))));
        Colours.AddOrUpdate(item, new(version, colour));
        return colour;
    }
}
