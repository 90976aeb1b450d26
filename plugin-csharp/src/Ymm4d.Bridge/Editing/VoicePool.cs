using Ymm4d.Bridge.Host;

namespace Ymm4d.Bridge.Editing;

/// <summary>A synthesised voice that is on no timeline yet.</summary>
internal sealed record DetachedVoice(object Item, Fields Fields);

/// <summary>Keeps synthesised voices alive until a commit asks for one by its sound.</summary>
internal sealed class VoicePool
{
    // One that is dropped is rebuilt from the daemon's copy of its audio.
    private const int MostVoices = 4096;

    private static readonly string[] SoundFields = ["CharacterName", "Hatsuon", "VoiceLength", HostJson.VoiceCache];

    private readonly Dictionary<string, Queue<DetachedVoice>> bySound = [];
    private int count;

    public void Add(DetachedVoice voice)
    {
        if (++count > MostVoices)
        {
            bySound.Clear();
            count = 1;
        }

        var sound = SoundOf(voice.Fields);
        bySound.TryAdd(sound, []);
        bySound[sound].Enqueue(voice);
    }

    public DetachedVoice? Take(Fields wanted)
    {
        var sound = SoundOf(wanted);
        if (!bySound.TryGetValue(sound, out var voices))
        {
            return null;
        }

        if (voices.Count == 1)
        {
            bySound.Remove(sound);
        }

        count--;
        return voices.Dequeue();
    }

    private static string SoundOf(Fields fields) =>
        string.Join('\0', SoundFields.Select(name => HostJson.Text(fields, name)));
}
