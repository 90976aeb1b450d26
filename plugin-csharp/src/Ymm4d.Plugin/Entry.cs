using System.Globalization;
using System.Windows;
using Ymm4d.Bridge;
using YukkuriMovieMaker.Plugin;

namespace Ymm4d.Plugin;

/// <summary>YMM4 calls this once at start-up, whether or not any tool is open.</summary>
public sealed class StartUpPlugin : ILocalizePlugin
{
    public string Name => "ymm4d";

    public void SetCulture(CultureInfo cultureInfo) => Entry.Start();
}

/// <summary>Puts the panel in the ツール menu.</summary>
public sealed class ToolPlugin : IToolPlugin
{
    public ToolPlugin() => Entry.Start();

    public string Name => "ymm4d";

    public Type ViewModelType => typeof(PanelViewModel);

    public Type ViewType => typeof(PanelView);
}

internal static class Entry
{
    private static readonly Lock Gate = new();

    /// <summary>Null in a command-line encode, which must not take the editor's place.</summary>
    public static BridgeServer? Server { get; private set; }

    public static void Start()
    {
        lock (Gate)
        {
            var encodes = Environment.GetCommandLineArgs().Contains("--encode", StringComparer.OrdinalIgnoreCase);
            if (Server is not null || encodes || Application.Current is not { } application)
            {
                return;
            }

            var server = Server = new BridgeServer(new WpfShell(application));
            application.Dispatcher.BeginInvoke(() => application.Exit += (_, _) => server.Dispose());
            if (server.Settings.AutoStart)
            {
                Task.Run(server.Start);
            }
        }
    }
}
