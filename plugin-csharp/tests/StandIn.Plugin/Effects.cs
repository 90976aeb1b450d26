using System.Reflection;
using Newtonsoft.Json;
using YukkuriMovieMaker.UndoRedo;

namespace YukkuriMovieMaker.Plugin.Effects;

public interface IVideoEffect
{
    string Label { get; }
    bool IsEnabled { get; set; }
    string Remark { get; set; }
}

public interface IAudioEffect
{
    string Label { get; }
    bool IsEnabled { get; set; }
    string Remark { get; set; }
}

public abstract class EffectBase : UndoRedoable
{
    [JsonIgnore] public string Label => GetType().GetCustomAttribute<EffectAttribute>()?.GetName() ?? GetType().Name;
    public bool IsEnabled { get; set => Set(ref field, value); } = true;
    public string Remark { get; set => Set(ref field, value); } = "";
}

public abstract class VideoEffectBase : EffectBase, IVideoEffect;

public abstract class AudioEffectBase : EffectBase, IAudioEffect;

[AttributeUsage(AttributeTargets.Class)]
public abstract class EffectAttribute(string name, string[] categories, string[] keywords) : Attribute
{
    public string GetName() => name;
    public string[] GetCategories() => categories;
    public string[] GetKeywords() => keywords;
}

public sealed class VideoEffectAttribute(string name, string[] categories, string[] keywords)
    : EffectAttribute(name, categories, keywords)
{
    public bool IsEffectItemSupported { get; set; } = true;
    public bool IsAviUtlSupported { get; set; } = true;
    public Type? ResourceType { get; set; }
}

public sealed class AudioEffectAttribute(string name, string[] categories, string[] keywords)
    : EffectAttribute(name, categories, keywords);
