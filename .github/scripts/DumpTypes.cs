// Prints the signatures of the YMM4 types that an export inside YMM4 would need. Argument: YMM4's folder.
#:property PublishAot=false
#:property UseAppHost=false

using System.Reflection;

string[] names =
[
    "VideoFileWriter.VideoFileWriter",
    "VideoFileWriter.VideoFileWriterSettings",
    "Commons.ProgressMessage",
    "CommandLine.CommandLineEncoder",
    "ItemEditor.TimelineSourceAndDevices",
    "Plugin.PluginLoader",
];
const BindingFlags Declared = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance
    | BindingFlags.Static | BindingFlags.DeclaredOnly;

var assemblies = new[] { "YukkuriMovieMaker.dll", "YukkuriMovieMaker.Plugin.dll" }
    .Select(file => Assembly.LoadFrom(Path.Combine(args[0], file)))
    .ToList();
foreach (var name in names.Select(each => $"YukkuriMovieMaker.{each}"))
{
    Console.WriteLine(name);
    try
    {
        var type = assemblies.Select(assembly => assembly.GetType(name)).FirstOrDefault(each => each is not null);
        foreach (var member in type?.GetMembers(Declared).Select(each => each.ToString()) ?? ["not found"])
        {
            Console.WriteLine($"    {member}");
        }
    }
    catch (Exception error) when (error is IOException or TypeLoadException)
    {
        Console.WriteLine($"    unreadable: {error.Message}");
    }
}
