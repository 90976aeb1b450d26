using System.Numerics;
using System.Runtime.InteropServices;
using System.Windows;
using System.Windows.Input;
using System.Windows.Interop;
using System.Windows.Media;
using System.Windows.Media.Imaging;
using System.Windows.Threading;
using Ymm4d.Bridge;

namespace Ymm4d.Plugin;

internal sealed class WpfShell(Application application) : IHostShell
{
    private const int EnabledChanged = 0x000A;

    private Window? window;
    private volatile nint windowHandle;

    public event EventHandler? DialogsChanged;

    /// <summary>At input priority, so that YMM4 draws and answers the user between our turns.</summary>
    public SynchronizationContext UiThread { get; } =
        new DispatcherSynchronizationContext(application.Dispatcher, DispatcherPriority.Input);

    /// <summary>YMM4 can have several main windows. We stay with the first for as long as it is open.</summary>
    public object? MainViewModel => (window ?? FindWindow())?.DataContext;

    public string? DialogTitle => NativeDialogs.TitleOver(windowHandle);

    public bool CanExecute(object command, object? parameter) => ((RoutedCommand)command).CanExecute(parameter, window);

    public void Execute(object command, object? parameter) => ((RoutedCommand)command).Execute(parameter, window);

    public void CopyPixels(object bitmap, Func<int, int, byte[]> allocate)
    {
        var source = (BitmapSource)bitmap;
        var isOverBlack = source.Format == PixelFormats.Pbgra32 || source.Format == PixelFormats.Bgr32;
        if (!isOverBlack && source.Format != PixelFormats.Bgra32)
        {
            source = new FormatConvertedBitmap(source, PixelFormats.Bgra32, null, 0);
        }

        var pixels = allocate(source.PixelWidth, source.PixelHeight);
        source.CopyPixels(pixels, source.PixelWidth * 4, 0);
        if (isOverBlack)
        {
            // Converting would divide by alpha only for the bridge to multiply by it again.
            SetOpaque(pixels);
        }
    }

    /// <summary>
    /// A thread's first bitmap gives it a Dispatcher, whose window class would outlive it. Those come from one small
    /// table for the whole desktop, and no program can open a window once it is full.
    /// </summary>
    public void ReleaseThread() => Dispatcher.FromThread(Thread.CurrentThread)?.InvokeShutdown();

    private static void SetOpaque(Span<byte> picture)
    {
        const uint Alpha = 0xFF000000;
        var blocks = MemoryMarshal.Cast<byte, Vector<uint>>(picture);
        foreach (ref var block in blocks)
        {
            block |= new Vector<uint>(Alpha);
        }

        foreach (ref var pixel in MemoryMarshal.Cast<byte, uint>(picture)[(blocks.Length * Vector<uint>.Count)..])
        {
            pixel |= Alpha;
        }
    }

    private Window? FindWindow()
    {
        window = application.Windows.Cast<Window>().FirstOrDefault(each =>
            each.DataContext?.GetType().FullName == "YukkuriMovieMaker.ViewModels.MainViewModel"
            && new WindowInteropHelper(each).Handle != 0);
        if (window is not null)
        {
            windowHandle = new WindowInteropHelper(window).Handle;
            HwndSource.FromHwnd(windowHandle)?.AddHook(OnMessage);
            window.Closed += (_, _) => (window, windowHandle) = (null, 0);
        }

        return window;
    }

    /// <summary>Every modal window, WPF's or Windows' own, disables its owner while it is open.</summary>
    private nint OnMessage(nint handle, int message, nint wordParameter, nint longParameter, ref bool handled)
    {
        if (message == EnabledChanged)
        {
            DialogsChanged?.Invoke(this, EventArgs.Empty);
        }

        return 0;
    }
}
