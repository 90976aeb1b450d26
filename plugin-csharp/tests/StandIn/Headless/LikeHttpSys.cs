using System.Collections;
using System.Net;
using System.Net.Sockets;
using System.Reflection;

namespace StandIn;

static class LikeHttpSys
{
    const BindingFlags Hidden = BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance;

    /// <summary>
    /// Windows' listener does not use Nagle's algorithm. The managed one does, which stalls a stream for 40 ms now
    /// and then. Connections inherit this setting.
    /// </summary>
    public static void SendAtOnce()
    {
        var manager = typeof(HttpListener).Assembly.GetType("System.Net.HttpEndPointManager");
        var addresses = manager?.GetField("s_ipEndPoints", Hidden)?.GetValue(null) as IDictionary;
        foreach (var ports in addresses?.Values.Cast<IDictionary>() ?? [])
            foreach (var listener in ports.Values)
                ((Socket)listener.GetType().GetField("_socket", Hidden)!.GetValue(listener)!).NoDelay = true;
    }
}
