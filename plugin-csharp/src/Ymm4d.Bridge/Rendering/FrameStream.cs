using System.Diagnostics;
using System.Numerics;
using System.Runtime.InteropServices;
using Ymm4d.Bridge.Host;
using Ymm4d.Bridge.Http;

namespace Ymm4d.Bridge.Rendering;

/// <summary>
/// Draws frames off-screen and streams them as opaque BGRA. Each is a JSON part that says which bytes differ
/// from the frame before, then those bytes if there are any: most of a ゆっくり video stands still.
/// </summary>
internal sealed class FrameStream(Ymm4 host, IHostShell shell, SemaphoreSlim drawing, Exchange exchange)
{
    // On a thread that has made a WPF bitmap, lip-sync gives up after 2.5 s and silently draws a closed mouth.
    private static readonly TimeSpan LipSyncGivesUp = TimeSpan.FromSeconds(2.4);

    private byte[] previous = [];
    private byte[] current = [];
    private (int Width, int Height) size;
    private Task sending = Task.CompletedTask;

    public async Task SendAsync(object scene, IReadOnlyList<object> times)
    {
        try
        {
            for (var next = 0; next < times.Count;)
            {
                next = await OwnThread.RunAsync(() =>
                {
                    try
                    {
                        return DrawFrom(next, scene, times);
                    }
                    finally
                    {
                        shell.ReleaseThread();
                    }
                });
            }
        }
        finally
        {
            await sending;
        }
    }

    private static int CommonSuffixLength(ReadOnlySpan<byte> first, ReadOnlySpan<byte> second, int step)
    {
        var length = 0;
        while (length + step <= first.Length
            && first[^(length + step)..^length].SequenceEqual(second[^(length + step)..^length]))
        {
            length += step;
        }

        return length;
    }

    /// <summary>Lays the picture over black, as a video file shows it.</summary>
    private static void MakeOpaque(Span<byte> picture)
    {
        const uint Alpha = 0xFF000000;
        var pixels = MemoryMarshal.Cast<byte, uint>(picture);
        for (var at = 0; at < pixels.Length;)
        {
            var count = Math.Min(Vector<uint>.Count, pixels.Length - at);
            if (count < Vector<uint>.Count
                || !Vector.GreaterThanOrEqualAll(new Vector<uint>(pixels[at..]), new Vector<uint>(Alpha)))
            {
                foreach (ref var pixel in pixels.Slice(at, count))
                {
                    pixel = Alpha | Scaled(pixel, pixel >> 24) | (Scaled((pixel >> 8) & 0xFF, pixel >> 24) << 8);
                }
            }

            at += count;
        }
    }

    /// <summary>The first and third byte, each multiplied by alpha / 255 with rounding.</summary>
    private static uint Scaled(uint pixel, uint alpha)
    {
        const uint TwoBytes = 0xFF00FF;
        var products = ((pixel & TwoBytes) * alpha) + 0x800080;
        return ((products + ((products >> 8) & TwoBytes)) >> 8) & TwoBytes;
    }

    /// <summary>A source lives and dies on one thread. Returns the first frame that needs a fresh one.</summary>
    private int DrawFrom(int first, object scene, IReadOnlyList<object> times)
    {
        using var source = (IDisposable)host.Output.NewSource.Create(scene);
        for (var at = first; at < times.Count; at++)
        {
            drawing.Wait();
            try
            {
                var start = Stopwatch.GetTimestamp();
                host.Output.Update.Call(source, times[at], host.Output.Exporting.Get(null));
                if (at > first && Stopwatch.GetElapsedTime(start) > LipSyncGivesUp)
                {
                    return at;
                }

                shell.CopyPixels(host.Output.Render.Call(source)!, Allocate);
            }
            finally
            {
                drawing.Release();
            }

            MakeOpaque(current);
            SendCurrent();
        }

        return times.Count;
    }

    private byte[] Allocate(int width, int height)
    {
        if (size != (width, height))
        {
            (size, previous) = ((width, height), []);
        }

        var bytes = width * height * 4;
        return current = current.Length == bytes ? current : GC.AllocateUninitializedArray<byte>(bytes);
    }

    /// <summary>The frame goes out while the next is drawn into the other buffer.</summary>
    private void SendCurrent()
    {
        var (picture, (width, height)) = (current, size);
        var comparable = previous.Length == picture.Length;
        var offset = comparable ? picture.AsSpan().CommonPrefixLength(previous) : 0;
        var suffix = comparable ? CommonSuffixLength(picture.AsSpan(offset), previous.AsSpan(offset), width * 4) : 0;
        var count = picture.Length - offset - suffix;
        sending.GetAwaiter().GetResult();
        (previous, current) = (current, previous);
        sending = Task.Run(async () =>
        {
            await exchange.SendJsonAsync(new { width, height, offset, count });
            if (count > 0)
            {
                await exchange.SendBytesAsync(picture.AsMemory(offset, count));
            }
        });
    }
}
