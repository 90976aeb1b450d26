using System.Buffers.Binary;
using System.Net;
using System.Text.Json;

namespace Ymm4d.Bridge.Http;

/// <summary>
/// One request and its answer: a JSON value, or a stream of parts. A part is a kind (one byte), a length
/// (int32, little-endian) and that many bytes. A stream closes with an end part or an error part.
/// </summary>
internal sealed class Exchange(HttpListenerContext context)
{
    private const int MaxRequestBytes = 512 << 20;
    private const int PartHeaderBytes = 5;
    private const int SmallPartBytes = 64 << 10;

    private readonly HttpListenerResponse response = context.Response;
    private bool streaming;

    public string Operation => context.Request.Url!.AbsolutePath.TrimStart('/');

    public async Task<T> ReadAsync<T>()
    {
        if (context.Request.ContentLength64 is < 0 or > MaxRequestBytes)
        {
            throw BridgeException.Invalid("A request needs a Content-Length of at most 512 MiB. Send less at a time.");
        }

        var body = new byte[context.Request.ContentLength64];
        await context.Request.InputStream.ReadExactlyAsync(body);
        try
        {
            return JsonSerializer.Deserialize<T>(body, Wire.Options) ?? throw new JsonException("It is null.");
        }
        catch (JsonException error)
        {
            throw BridgeException.Invalid($"The request is not what {Operation} takes: {error.Message}");
        }
    }

    public Task SendJsonAsync(object value) => SendPartAsync('J', Wire.Encode(value));

    public Task SendBytesAsync(ReadOnlyMemory<byte> bytes) => SendPartAsync('B', bytes);

    public Task FinishAsync(object? result) => streaming
        ? SendPartAsync('Z', ReadOnlyMemory<byte>.Empty)
        : ReplyAsync(HttpStatusCode.OK, result ?? new { });

    public Task FailAsync(BridgeException error, HttpStatusCode status = HttpStatusCode.Conflict) => streaming
        ? SendPartAsync('E', Wire.Encode(error.ToReply()))
        : ReplyAsync(status, error.ToReply());

    private async Task ReplyAsync(HttpStatusCode status, object value)
    {
        var body = Wire.Encode(value);
        response.StatusCode = (int)status;
        response.ContentType = "application/json";
        response.ContentLength64 = body.Length;
        await response.OutputStream.WriteAsync(body);
    }

    private async Task SendPartAsync(char kind, ReadOnlyMemory<byte> content)
    {
        if (!streaming)
        {
            streaming = true;
            response.ContentType = "application/octet-stream";
            response.SendChunked = true;
        }

        // A small part goes out in one write, and a large one without being copied.
        var joined = content.Length <= SmallPartBytes;
        var head = new byte[PartHeaderBytes + (joined ? content.Length : 0)];
        head[0] = (byte)kind;
        BinaryPrimitives.WriteInt32LittleEndian(head.AsSpan(1), content.Length);
        if (joined)
        {
            content.CopyTo(head.AsMemory(PartHeaderBytes));
        }

        await response.OutputStream.WriteAsync(head);
        if (!joined)
        {
            await response.OutputStream.WriteAsync(content);
        }
    }
}
