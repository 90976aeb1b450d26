global using BitmapSource = System.Windows.Media.Imaging.BitmapSource;
using System.Globalization;
using System.Reflection;
using System.Runtime.Loader;
using System.Windows;
using System.Windows.Input;
using System.Windows.Media;
using YukkuriMovieMaker.Commons;
using YukkuriMovieMaker.Plugin;
using YukkuriMovieMaker.Settings;
using YukkuriMovieMaker.ViewModels;

namespace StandIn
{
    /// <summary>The stand-in as a WPF application, which finds and starts plugins as YMM4 does.</summary>
    static class Program
    {
        public static List<IPlugin> Plugins { get; } = [];

        [STAThread]
        static int Main(string[] args)
        {
            var application = new Application { ShutdownMode = ShutdownMode.OnExplicitShutdown };
            application.Dispatcher.BeginInvoke(async void () =>
            {
                Ui.AdoptThisThread();
                LoadPlugins();
                // Plugins start before the main window exists.
                await Task.Delay(100);
                var main = new MainViewModel();
                ShowMainWindow(main);
                Launch.Run(main, args, application.Shutdown);
            });
            return application.Run();
        }

        static void LoadPlugins()
        {
            var files = Directory.EnumerateFiles(Path.Combine(AppDirectories.UserDirectory, "plugin"), "*.dll", SearchOption.AllDirectories);
            Plugins.AddRange(files.Select(new PluginContext().LoadFromAssemblyPath).ToList().SelectMany(assembly => assembly.GetTypes())
                .Where(type => !type.IsAbstract && type.IsAssignableTo(typeof(IPlugin)))
                .Select(type => (IPlugin)Activator.CreateInstance(type)!));
            foreach (var plugin in Plugins.OfType<ILocalizePlugin>())
                plugin.SetCulture(CultureInfo.CurrentUICulture);
        }

        static void ShowMainWindow(MainViewModel main)
        {
            var window = new Window { Title = $"ゆっくりMovieMaker v{AppVersion.Current}", DataContext = main, Width = 320, Height = 200 };
            var commands = new Commands(main);
            foreach (var type in Enum.GetValues<CommandType>())
                window.CommandBindings.Add(new CommandBinding(
                    CommandSettings.Default[type],
                    (_, executed) => commands.Execute(type, executed.Parameter),
                    (_, asked) => asked.CanExecute = commands.CanExecute(type)));
            Window? dialog = null;
            Dialogs.Changed += (_, _) =>
            {
                dialog?.Close();
                dialog = Dialogs.Title is { } title ? new() { Title = title, Owner = window, Width = 200, Height = 100 } : null;
                window.Dispatcher.BeginInvoke(() => dialog?.ShowDialog());
            };
            window.Show();
        }
    }

    /// <summary>Lets a test give plugins another build of a framework assembly, in user/substitutes.</summary>
    sealed class PluginContext : AssemblyLoadContext
    {
        protected override Assembly? Load(AssemblyName name) =>
            Path.Combine(AppDirectories.UserDirectory, "substitutes", $"{name.Name}.dll") is var path && File.Exists(path)
                ? LoadFromStream(new MemoryStream(File.ReadAllBytes(path)))
                : null;
    }

    static class Platform
    {
        /// <summary>The real format is unknown, so this one is deliberately not Bgra32.</summary>
        public static BitmapSource Bitmap(Picture picture)
        {
            var pixels = new byte[picture.Width * picture.Height * 4];
            picture.Paint(pixels);
            return BitmapSource.Create(picture.Width, picture.Height, 96, 96, PixelFormats.Pbgra32, null, pixels, picture.Width * 4);
        }
    }
}

namespace YukkuriMovieMaker.Settings
{
    public sealed partial class RoutedUICommandEx : RoutedUICommand;
}
