using System.Collections.Concurrent;
using System.Reflection;
using System.Reflection.Emit;
using System.Text.RegularExpressions;
using Newtonsoft.Json;
using Newtonsoft.Json.Serialization;
using YukkuriMovieMaker.Plugin.Effects;
using YukkuriMovieMaker.Plugin.Shape;
using YukkuriMovieMaker.Plugin.Tachie;
using YukkuriMovieMaker.Plugin.Voice;
using YukkuriMovieMaker.UndoRedo;

namespace StandIn;

/// <summary>
/// Makes an empty class for each type that a project file names and the stand-in lacks, as if its plugin were
/// installed. Its fields survive as unknown fields. A type that no file has named stays unknown.
/// </summary>
sealed partial class ForeignTypes : DefaultSerializationBinder
{
    static readonly ConcurrentDictionary<string, Type> Made = new();
    static readonly Dictionary<string, ModuleBuilder> Modules = [];
    [ThreadStatic] static JsonReader? loading;

    static ForeignTypes() => AppDomain.CurrentDomain.TypeResolve += (_, wanted) => Made.GetValueOrDefault(wanted.Name)?.Assembly;

    public static IEnumerable<Type> All => Made.Values;

    public static T InstallFrom<T>(JsonReader reader, string text, Func<T> load)
    {
        loading = reader;
        try
        {
            var loaded = load();
            // Types inside unknown fields never reach the binder.
            foreach (Match named in TypeName().Matches(text))
                _ = Find(named.Groups[1].Value) ?? Make(named.Groups[2].Value, named.Groups[1].Value, typeof(UndoRedoable));
            return loaded;
        }
        finally
        {
            loading = null;
        }
    }

    public override Type BindToType(string? assemblyName, string typeName) => Find(typeName)
        ?? (loading is null ? base.BindToType(assemblyName, typeName) : Make(assemblyName!, typeName, BaseAt(loading.Path)));

    static Type? Find(string name) => Made.GetValueOrDefault(name)
        ?? Assembly.GetEntryAssembly()!.GetType(name) ?? typeof(ForeignTypes).Assembly.GetType(name);

    static Type BaseAt(string path) => path.Split('.')[^2].Split('[')[0] switch
    {
        "Items" => Find("YukkuriMovieMaker.Project.Items.BaseItem")!,
        "AudioEffects" => typeof(AudioEffectBase),
        var key when key.EndsWith("Effects") => typeof(VideoEffectBase),
        "VoiceParameter" => typeof(VoiceParameterBase),
        "Pronounce" => typeof(VoicePronounceBase),
        "ShapeParameter" => typeof(ShapeParameterBase),
        "TachieCharacterParameter" => typeof(TachieCharacterParameterBase),
        "TachieItemParameter" or "TachieDefaultItemParameter" => typeof(TachieItemParameterBase),
        "TachieFaceParameter" or "TachieDefaultFaceParameter" => typeof(TachieFaceParameterBase),
        _ => typeof(UndoRedoable),
    };

    static Type Make(string assemblyName, string typeName, Type baseType)
    {
        lock (Modules)
        {
            if (!Modules.TryGetValue(assemblyName, out var module))
                Modules[assemblyName] = module = AssemblyBuilder
                    .DefineDynamicAssembly(new(assemblyName), AssemblyBuilderAccess.Run).DefineDynamicModule(assemblyName);
            return Made.GetOrAdd(typeName, _ => module.DefineType(typeName, TypeAttributes.Public, baseType).CreateType());
        }
    }

    [GeneratedRegex("""
        "\$type": ?"([\w.]+), ([\w.]+)"
        """)]
    private static partial Regex TypeName();
}
