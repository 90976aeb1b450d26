using System.Collections.Concurrent;
using System.IO.Compression;
using System.Runtime.InteropServices;

namespace StandIn;

/// <summary>16-bit mono sound.</summary>
sealed record Wave(short[] Samples, int Rate)
{
    const int ToneRate = 8000;
    static readonly ConcurrentDictionary<(string, DateTime), Wave> Files = new();

    public TimeSpan Duration => new(Samples.Length * TimeSpan.TicksPerSecond / Rate);

    /// <summary>A triangle wave whose pitch depends on the seed.</summary>
    public static Wave Tone(string seed, double seconds)
    {
        var samples = new short[(int)(seconds * ToneRate)];
        var period = 16 + (int)(Hash.Of(seed) % 32);
        for (var index = 0; index < Math.Min(period, samples.Length); index++)
            samples[index] = (short)(Math.Abs(index * 48000 / period - 24000) - 12000);
        for (var filled = period; filled < samples.Length; filled *= 2)
            Array.Copy(samples, 0, samples, filled, Math.Min(filled, samples.Length - filled));

        // Inaudibly, so that no two lines share their audio, as no real ones do.
        for (var bit = 0; bit < Math.Min(32, samples.Length); bit++)
            samples[bit] += (short)((Hash.Of(seed) >> bit) & 1);
        return new(samples, ToneRate);
    }

    /// <summary>A 16-bit WAV file is read; any other file is ten seconds of tone. A relative path is not found.</summary>
    public static Wave? OfMedia(string? path) => Path.IsPathRooted(path) && File.Exists(path)
        ? Files.GetOrAdd((path, File.GetLastWriteTimeUtc(path)), _ => Parse(File.ReadAllBytes(path)) ?? Tone(Path.GetFileName(path), 10))
        : null;

    /// <summary>Makes an empty file that sounds as this, since a voice that waits for the disk is not instant.</summary>
    public void PassOffAs(string path)
    {
        File.OpenHandle(path, FileMode.CreateNew, FileAccess.Write).Dispose();
        Files[(path, File.GetLastWriteTimeUtc(path))] = this;
    }

    public static Wave? OfCache(byte[]? cache)
    {
        if (cache is null or [])
            return null;
        using var file = new MemoryStream();
        new BrotliStream(new MemoryStream(cache), CompressionMode.Decompress).CopyTo(file);
        return Parse(file.ToArray());
    }

    /// <summary>Flushed and not finished: YMM4's stream has no end marker.</summary>
    public byte[] ToCache()
    {
        var file = ToFile();
        var cache = GC.AllocateUninitializedArray<byte>(BrotliEncoder.GetMaxCompressedLength(file.Length) + 64);
        using var brotli = new BrotliEncoder(quality: 0, window: 18);
        brotli.Compress(file, cache, out _, out var written, isFinalBlock: false);
        brotli.Flush(cache.AsSpan(written), out var flushed);
        return cache[..(written + flushed)];
    }

    byte[] ToFile()
    {
        var data = MemoryMarshal.AsBytes(Samples.AsSpan());
        static byte[] Number(int value) => BitConverter.GetBytes(value);
        return [.. "RIFF"u8, .. Number(36 + data.Length), .. "WAVEfmt "u8, .. Number(16), 1, 0, 1, 0,
            .. Number(Rate), .. Number(Rate * 2), 2, 0, 16, 0, .. "data"u8, .. Number(data.Length), .. data];
    }

    static Wave? Parse(byte[] file)
    {
        var (format, data) = (file.AsSpan().IndexOf("WAVEfmt "u8) + 12, file.AsSpan().IndexOf("data"u8) + 8);
        if (!file.AsSpan().StartsWith("RIFF"u8) || format < 12 || data < 8 || file[format + 14] != 16)
            return null;
        var channels = file[format + 2];
        var samples = MemoryMarshal.Cast<byte, short>(file.AsSpan(data)).ToArray();
        return new(channels == 1 ? samples : [.. samples.Where((_, index) => index % channels == 0)], BitConverter.ToInt32(file, format + 4));
    }
}

static class Hash
{
    /// <summary>FNV-1a with a final mix: the same in every process.</summary>
    public static uint Of(string text)
    {
        var hash = 2166136261;
        foreach (var letter in text)
            hash = (hash ^ letter) * 16777619;
        return (hash ^ (hash >> 15)) * 2246822519;
    }
}
