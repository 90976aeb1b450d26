using System.Globalization;

namespace YukkuriMovieMaker.Plugin;

public interface IPlugin
{
    string Name { get; }
}

public interface ILocalizePlugin : IPlugin
{
    void SetCulture(CultureInfo cultureInfo);
}

public interface IToolPlugin : IPlugin
{
    Type ViewModelType { get; }
    Type ViewType { get; }
    bool AllowMultipleInstances => false;
}

public static class PluginLoader
{
    public static IEnumerable<Type> VideoEffects => Installed<Effects.IVideoEffect>();
    public static IEnumerable<Type> AudioEffects => Installed<Effects.IAudioEffect>();

    static IEnumerable<Type> Installed<T>() => System.Reflection.Assembly.GetEntryAssembly()!.GetExportedTypes()
        .Concat(StandIn.ForeignTypes.All)
        .Where(type => !type.IsAbstract && type.IsAssignableTo(typeof(T)));
}

public abstract class SettingsBase<T> where T : new()
{
    public static T Default { get; } = new();
}
