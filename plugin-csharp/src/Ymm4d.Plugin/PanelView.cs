using System.Windows;
using System.Windows.Controls;
using System.Windows.Controls.Primitives;
using System.Windows.Data;
using System.Windows.Media;
using Ymm4d.Bridge;

namespace Ymm4d.Plugin;

/// <summary>Built in code: compiling XAML needs Windows.</summary>
public sealed class PanelView : UserControl
{
    private static readonly Thickness Below = new(0, 0, 0, 10);

    public PanelView()
    {
        SetResourceReference(ForegroundProperty, SystemColors.ControlTextBrushKey);
        var state = new TextBlock { FontWeight = FontWeights.Bold, TextWrapping = TextWrapping.Wrap, Margin = Below };
        var problems = new TextBlock
        {
            TextWrapping = TextWrapping.Wrap,
            Foreground = Brushes.OrangeRed,
            Margin = Below,
        };
        Bound(problems, VisibilityProperty, nameof(PanelViewModel.ProblemsVisibility));
        var port = new TextBox { Width = 64, Margin = new(8, 0, 0, 0) };
        port.SetBinding(
            TextBox.TextProperty,
            new Binding(nameof(PanelViewModel.Port))
            {
                UpdateSourceTrigger = UpdateSourceTrigger.PropertyChanged,
                Delay = 500,
            });
        var column = Stack(
            Orientation.Vertical,
            Note("Claude（ymm4d）から、この YMM4 のプロジェクトを編集できるようにします。"),
            Bound(state, TextBlock.TextProperty, nameof(PanelViewModel.State)),
            Bound(problems, TextBlock.TextProperty, nameof(PanelViewModel.Problems)),
            Stack(
                Orientation.Horizontal,
                Button("開始", nameof(PanelViewModel.CanStart), model => model.Start()),
                Button("停止", nameof(PanelViewModel.CanStop), model => model.Stop())),
            Stack(
                Orientation.Horizontal,
                new TextBlock { Text = "ポート", VerticalAlignment = VerticalAlignment.Center },
                port),
            Hint("次に開始するときから使います。0 のとき、または使用中のときは、空いているポートを選びます。"),
            Check("YMM4 の起動時に自動で開始する", nameof(PanelViewModel.AutoStart)),
            Check("高度な操作を許可する", nameof(PanelViewModel.AllowAdvanced)),
            Hint("ymm4_advanced で YMM4 の内部を直接読み書きできるようになります。プロジェクトを壊すおそれがあるため、必要なときだけ許可してください。"),
            Note($"ymm4d プラグイン {BridgeServer.Version}"));
        column.Margin = new(12);
        Content = new ScrollViewer { Content = column, VerticalScrollBarVisibility = ScrollBarVisibility.Auto };
        Loaded += (_, _) => Model?.Follow(true);
        Unloaded += (_, _) => Model?.Follow(false);
        DataContextChanged += (_, change) =>
        {
            (change.OldValue as PanelViewModel)?.Follow(false);
            Model?.Follow(IsLoaded);
        };
    }

    private PanelViewModel? Model => DataContext as PanelViewModel;

    private static StackPanel Stack(Orientation orientation, params UIElement[] children)
    {
        var panel = new StackPanel { Orientation = orientation, Margin = Below };
        Array.ForEach(children, child => panel.Children.Add(child));
        return panel;
    }

    private static TextBlock Note(string text) =>
        new() { Text = text, TextWrapping = TextWrapping.Wrap, Opacity = 0.75, Margin = Below };

    /// <summary>A note that belongs to the control above it.</summary>
    private static TextBlock Hint(string text)
    {
        var note = Note(text);
        note.Margin = new(18, -6, 0, 14);
        return note;
    }

    private static CheckBox Check(string label, string path) =>
        Bound(new CheckBox { Content = label, Margin = Below }, ToggleButton.IsCheckedProperty, path);

    private static T Bound<T>(T element, DependencyProperty property, string path)
        where T : FrameworkElement
    {
        element.SetBinding(property, new Binding(path));
        return element;
    }

    private Button Button(string label, string enabledPath, Action<PanelViewModel> press)
    {
        var button = new Button { Content = label, MinWidth = 72, Padding = new(8, 3, 8, 3), Margin = new(0, 0, 8, 0) };
        button.Click += (_, _) =>
        {
            if (Model is { } model)
            {
                press(model);
            }
        };
        return Bound(button, IsEnabledProperty, enabledPath);
    }
}
