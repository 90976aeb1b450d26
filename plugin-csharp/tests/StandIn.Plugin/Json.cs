using System.Text;
using Newtonsoft.Json;
using Newtonsoft.Json.Converters;
using StandIn;

namespace YukkuriMovieMaker.Json;

/// <summary>A root object gets no <c>$type</c> unless the caller's own settings give it one.</summary>
public static class Json
{
    static readonly JsonSerializerSettings Settings = new()
    {
        TypeNameHandling = TypeNameHandling.Auto,
        DateParseHandling = DateParseHandling.None,
        SerializationBinder = new ForeignTypes(),
        Converters = { new StringEnumConverter() },
    };

    public static string GetJsonText(object? value) => GetJsonText(value, Settings);

    public static string GetJsonText(object? value, JsonSerializerSettings settings) =>
        JsonConvert.SerializeObject(value, settings);

    public static T? LoadFromText<T>(string text) => JsonConvert.DeserializeObject<T>(text, Settings);

    public static T? GetClone<T>(T value) =>
        (T?)JsonConvert.DeserializeObject(GetJsonText(value), value?.GetType(), Settings);

    public static void Save<T>(T value, string path)
    {
        File.WriteAllText(path + ".tmp", GetJsonText(value), Encoding.UTF8);
        File.Move(path + ".tmp", path, overwrite: true);
    }

    public static T? Load<T>(string path) => LoadInstallingTypes<T>(File.ReadAllText(path));

    internal static T? LoadInstallingTypes<T>(string text)
    {
        ForeignTypes.InstallFrom(text);
        return LoadFromText<T>(text);
    }
}
