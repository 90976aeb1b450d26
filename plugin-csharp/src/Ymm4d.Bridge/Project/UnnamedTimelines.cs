namespace Ymm4d.Bridge.Project;

/// <summary>
/// A project saved before YMM4 4.36 has no timeline ID, and YMM4 invents another at every load. The daemon knows that
/// timeline as "". An empty file named after each invented ID keeps it so once YMM4 has saved the ID in the project.
/// </summary>
internal sealed class UnnamedTimelines(string folder)
{
    // Only the project's own path comes before its timeline.
    private const int OpeningBytes = 4096;

    /// <summary>The one of a project's timeline IDs that YMM4 invented, if any.</summary>
    public string? Among(IReadOnlyList<string> ids, string? projectPath)
    {
        var unnamed = ids.FirstOrDefault(id => File.Exists(Path.Combine(folder, id)));
        if (unnamed is null && ids.Count > 0 && File.Exists(projectPath) && PredatesIds(projectPath))
        {
            unnamed = ids[0];
            Directory.CreateDirectory(folder);
            File.WriteAllBytes(Path.Combine(folder, unnamed), []);
        }

        return unnamed;
    }

    private static bool PredatesIds(string path)
    {
        using var file = File.Open(path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite | FileShare.Delete);
        Span<byte> opening = stackalloc byte[OpeningBytes];
        opening = opening[..file.ReadAtLeast(opening, OpeningBytes, throwOnEndOfStream: false)];
        return opening.IndexOf("\"Timeline\""u8) >= 0 && opening.IndexOf("\"Timelines\""u8) < 0;
    }
}
