using System.Net;
using System.Net.Sockets;
using System.Security.Cryptography;
using System.Text;

namespace Ymm4d.Bridge.Http;

/// <summary>Listens on loopback, and lets in only programs that know this run's token.</summary>
internal sealed class Listener : IDisposable
{
    private const int AccessDenied = 5;

    private readonly HttpListener http;
    private readonly Func<Exchange, Task<object?>> answer;
    private readonly byte[] authorization;

    public Listener(int preferredPort, Func<Exchange, Task<object?>> answer)
    {
        this.answer = answer;
        authorization = Encoding.UTF8.GetBytes($"Bearer {Token}");
        http = Open(preferredPort);
        Url = http.Prefixes.Single().TrimEnd('/');
        _ = Task.Run(AcceptAsync);
    }

    public string Url { get; }

    public string Token { get; } = RandomNumberGenerator.GetHexString(64, lowercase: true);

    public void Dispose() => http.Abort();

    private static HttpListener Open(int preferredPort)
    {
        try
        {
            return OpenOn(preferredPort is > 0 and <= IPEndPoint.MaxPort ? preferredPort : FreePort());
        }
        catch (HttpListenerException)
        {
            return OpenOn(FreePort());
        }
    }

    private static HttpListener OpenOn(int port)
    {
        try
        {
            return Started($"http://127.0.0.1:{port}/");
        }
        catch (HttpListenerException error) when (error.ErrorCode == AccessDenied)
        {
            // Windows lets any user take this prefix, but then listens on every interface: see Refusal.
            return Started($"http://localhost:{port}/");
        }
    }

    private static HttpListener Started(string prefix)
    {
        var listener = new HttpListener { Prefixes = { prefix } };
        listener.Start();
        return listener;
    }

    private static int FreePort()
    {
        using var probe = new TcpListener(IPAddress.Loopback, 0);
        probe.Start();
        return ((IPEndPoint)probe.LocalEndpoint).Port;
    }

    private async Task AcceptAsync()
    {
        while (http.IsListening)
        {
            try
            {
                var context = await http.GetContextAsync();
                _ = Task.Run(() => ServeAsync(context));
            }
            catch (Exception)
            {
                // One broken connection, or the listener was closed, which ends the loop.
            }
        }
    }

    private async Task ServeAsync(HttpListenerContext context)
    {
        try
        {
            await AnswerAsync(context);
            context.Response.Close();
        }
        catch (Exception)
        {
            // The daemon went away, so there is nobody to tell.
            Abandon(context.Response);
        }
    }

    private static void Abandon(HttpListenerResponse response)
    {
        try
        {
            response.Abort();
        }
        catch (Exception)
        {
            // On Windows this throws once the listener has stopped, and YMM4 would report the unobserved error.
        }
    }

    private async Task AnswerAsync(HttpListenerContext context)
    {
        var exchange = new Exchange(context);
        if (Refusal(context.Request) is var (status, reason))
        {
            context.Response.KeepAlive = false;
            await exchange.FailAsync(new("REQUEST_REFUSED", reason), status);
            return;
        }

        try
        {
            await exchange.FinishAsync(await answer(exchange));
        }
        catch (Exception error)
        {
            await exchange.FailAsync(BridgeException.From(error));
        }
    }

    private (HttpStatusCode Status, string Reason)? Refusal(HttpListenerRequest request)
    {
        if (!IPAddress.IsLoopback(request.RemoteEndPoint.Address))
        {
            return (HttpStatusCode.Forbidden, "Only programs on this computer may connect.");
        }

        if (request.Headers["Origin"] is not null || request.Headers["Sec-Fetch-Site"] is not null)
        {
            return (HttpStatusCode.Forbidden, "Web pages may not connect.");
        }

        var offered = Encoding.UTF8.GetBytes(request.Headers["Authorization"] ?? "");
        if (!CryptographicOperations.FixedTimeEquals(offered, authorization))
        {
            return (HttpStatusCode.Unauthorized, "Send the token in plugin.json, from the ymm4d home.");
        }

        return request.HttpMethod == "POST" ? null : (HttpStatusCode.MethodNotAllowed, "Use POST.");
    }
}
