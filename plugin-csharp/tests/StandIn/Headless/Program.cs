global using BitmapSource = StandIn.Picture;
using System.Collections.Concurrent;
using Ymm4d.Bridge;
using YukkuriMovieMaker.Settings;
using YukkuriMovieMaker.ViewModels;

namespace StandIn;

/// <summary>The stand-in without WPF. It starts the bridge as the entry assembly does in YMM4.</summary>
sealed class Program : SynchronizationContext, IHostShell
{
    readonly BlockingCollection<(SendOrPostCallback Work, object? State)> queue = [];
    MainViewModel? main;

    public SynchronizationContext UiThread => this;
    public object? MainViewModel => main;
    public string? DialogTitle => Dialogs.Title;

    public event EventHandler? DialogsChanged
    {
        add => Dialogs.Changed += value;
        remove => Dialogs.Changed -= value;
    }

    static void Main(string[] args)
    {
        var host = new Program();
        SetSynchronizationContext(host);
        Ui.AdoptThisThread();
        var server = args.Any(argument => argument.StartsWith('-')) ? null : new BridgeServer(host);
        server?.Start();
        LikeHttpSys.SendAtOnce();
        host.main = new();
        Launch.Run(host.main, args, code =>
        {
            server?.Dispose();
            Environment.Exit(code);
        });
        // An exception that escapes into this loop ends the process, as it would end YMM4.
        foreach (var (work, state) in host.queue.GetConsumingEnumerable())
            work(state);
    }

    public override void Post(SendOrPostCallback work, object? state) => queue.Add((work, state));

    public override SynchronizationContext CreateCopy() => this;

    public bool CanExecute(object command, object? parameter) => new Commands(main!).CanExecute(((RoutedUICommandEx)command).Type);

    public void Execute(object command, object? parameter) => new Commands(main!).Execute(((RoutedUICommandEx)command).Type, parameter);

    public void CopyPixels(object bitmap, Func<int, int, byte[]> allocate)
    {
        var picture = (Picture)bitmap;
        picture.Paint(allocate(picture.Width, picture.Height));
    }
}

static class Platform
{
    public static BitmapSource Bitmap(Picture picture) => picture;
}
