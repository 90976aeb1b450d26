using System.Windows;
using System.Windows.Automation.Peers;
using System.Windows.Automation.Provider;
using System.Windows.Controls;
using System.Windows.Controls.Primitives;
using System.Windows.Media;
using System.Windows.Media.Imaging;
using System.Windows.Threading;
using YukkuriMovieMaker.Plugin;

namespace StandIn;

/// <summary>The tool plugin's panel, made on demand.</summary>
sealed partial class Person
{
    FrameworkElement Panel => field ??= OpenPanel();

    public object PanelTexts() => Descendants(Panel).OfType<TextBlock>().Where(text => text.IsVisible).Select(text => text.Text).ToList();

    public async Task Press(string label)
    {
        var button = Descendants(Panel).OfType<ButtonBase>().Single(button => button.IsVisible
            && Descendants(button).OfType<TextBlock>().Any(text => text.Text.StartsWith(label, StringComparison.Ordinal)));
        var peer = UIElementAutomationPeer.CreatePeerForElement(button);
        (peer as IInvokeProvider)?.Invoke();
        (peer as IToggleProvider)?.Toggle();
        await Dispatcher.Yield(DispatcherPriority.ContextIdle);
    }

    public void Screenshot(string path)
    {
        var whole = (FrameworkElement)VisualTreeHelper.GetChild(Window.GetWindow(Panel), 0);
        whole.UpdateLayout();
        var bitmap = new RenderTargetBitmap((int)whole.ActualWidth, (int)whole.ActualHeight, 96, 96, PixelFormats.Pbgra32);
        bitmap.Render(whole);
        using var file = File.Create(path);
        new PngBitmapEncoder { Frames = { BitmapFrame.Create(bitmap) } }.Save(file);
    }

    static FrameworkElement OpenPanel()
    {
        var tool = Program.Plugins.OfType<IToolPlugin>().Single();
        var view = (FrameworkElement)Activator.CreateInstance(tool.ViewType)!;
        view.DataContext = Activator.CreateInstance(tool.ViewModelType);
        var window = new Window { Title = tool.Name, Content = view, Width = 400, Height = 400, FontFamily = new("IPAPGothic") };
        window.Show();
        window.Dispatcher.Invoke(() => { }, DispatcherPriority.ContextIdle);
        return view;
    }

    static IEnumerable<DependencyObject> Descendants(DependencyObject parent) => Enumerable
        .Range(0, VisualTreeHelper.GetChildrenCount(parent))
        .Select(index => VisualTreeHelper.GetChild(parent, index))
        .SelectMany(child => Descendants(child).Prepend(child));
}
