using System.Globalization;

namespace YukkuriMovieMaker.Plugin;

// Only the members that a plugin must implement. YMM4's interfaces have defaults for the rest.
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
}
