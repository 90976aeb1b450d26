using System.ComponentModel;
using System.ComponentModel.DataAnnotations;
using System.Reflection;
using Ymm4d.Bridge.Editing;
using Ymm4d.Bridge.Host;
using Ymm4d.Bridge.Http;
using Ymm4d.Bridge.Project;

namespace Ymm4d.Bridge.Tools;

internal sealed record ItemKind(string Type, string? Character);

internal sealed record ItemsRequest(ItemKind[] Kinds);

/// <summary>What this YMM4 has to offer: characters, default items and effects. UI thread only.</summary>
internal sealed class Catalogue(Ymm4 host)
{
    public List<RawJson> Characters(Epoch open)
    {
        host.Table.Require(Feature.Characters);
        return [.. new Cast(host, open).All.Select(open.Json.Write)];
    }

    public object DefaultItems(Epoch open, ItemsRequest request) =>
        new { Items = request.Kinds.Select(kind => DefaultItem(open, kind)).ToList() };

    public object Effects() => new
    {
        Effects = EffectTypes().Select(each => new { each.Type.Name, each.Type.FullName, each.Kind }).ToList(),
    };

    public object DescribeEffect(string fullName)
    {
        var type = EffectTypes().FirstOrDefault(each => each.Type.FullName == fullName).Type
            ?? throw new BridgeException(
                "EFFECT_NOT_FOUND", $"YMM4 has no effect {fullName}. List them with get_info/effects_list.")
            { Subject = fullName };
        var effect = Activator.CreateInstance(type)!;
        return new
        {
            Default = new HostJson(host).Describe(effect).Json,
            Parameters = type.GetProperties().Where(each => each.IsDefined(typeof(DisplayAttribute), inherit: true))
                .Select(each => Parameter(effect, each)).ToList(),
        };
    }

    private RawJson DefaultItem(Epoch open, ItemKind kind)
    {
        var item = host.Defaults.ByType.TryGetValue(kind.Type, out var members)
            ? UsersDefault(members.Default) ?? members.Constructor.Create()
            : new Cast(host, open).NewItem(kind.Type, kind.Character);
        return open.Describe(item ?? throw BridgeException.Invalid($"YMM4 has no default {kind.Type}.")).Json;
    }

    private object? UsersDefault(Member item) => item.Exists && host.Defaults.Settings.Exists
        && host.Defaults.Items.Get(host.Defaults.Settings.Get(null)) is { } defaults
            ? item.Get(defaults)
            : null;

    private IEnumerable<(Type Type, string Kind)> EffectTypes()
    {
        host.Table.Require(Feature.Effects);
        return host.Defaults.VideoEffects.GetAll(null).Select(type => ((Type)type, "video"))
            .Concat(host.Defaults.AudioEffects.GetAll(null).Select(type => ((Type)type, "audio")));
    }

    private object Parameter(object effect, PropertyInfo property)
    {
        var display = property.GetCustomAttribute<DisplayAttribute>()!;
        var range = property.GetCustomAttribute<RangeAttribute>();
        var value = property.GetValue(effect);
        var animated = host.Item.Animation.Type!.IsInstanceOfType(value);

        // Sliders are declared as (format, unit, minimum, maximum). Their bounds are only the slider's.
        var slider = property.CustomAttributes.FirstOrDefault(each =>
            each.AttributeType.Name is "AnimationSliderAttribute" or "TextBoxSliderAttribute");
        return new
        {
            property.Name,
            Type = property.PropertyType.Name,
            Writable = animated || property.SetMethod?.IsPublic == true,
            Minimum = animated ? host.Item.Minimum.Get(value) : range?.Minimum,
            Maximum = animated ? host.Item.Maximum.Get(value) : range?.Maximum,
            DefaultValue = animated
                ? host.Item.FirstValue.Call(value)
                : Values.Plain(property.GetCustomAttribute<DefaultValueAttribute>()?.Value ?? value),
            DisplayName = display.GetName(),
            Description = display.GetDescription(),
            Unit = slider?.ConstructorArguments.ElementAtOrDefault(1).Value as string,
        };
    }
}
