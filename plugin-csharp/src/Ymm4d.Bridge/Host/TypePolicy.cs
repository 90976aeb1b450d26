using System.Collections.Concurrent;
using System.Reflection;
using System.Text.Json;

namespace Ymm4d.Bridge.Host;

/// <summary>
/// YMM4's serialiser builds whatever a $type names, so only items and their parts may be named: effects,
/// parameters and pronunciations, of YMM4 or of a plugin that it has loaded.
/// </summary>
internal sealed class TypePolicy(Ymm4 host)
{
    private static readonly string[] PartNames =
        ["Effect", "EffectBase", "Parameter", "ParameterBase", "Pronounce", "Animatable"];

    private readonly ConcurrentDictionary<string, Type> known = new();

    /// <summary>
    /// The type that an object names, once it and all that are named inside it are seen to be allowed.
    /// </summary>
    /// <param name="isVouchedFor">Whether YMM4 itself wrote that name in an item.</param>
    public Type Check(Fields fields, Type? kind, Func<string, bool> isVouchedFor)
    {
        foreach (var value in fields.Values)
        {
            Check(value, isVouchedFor);
        }

        var name = HostJson.Text(fields, HostJson.TypeKey);
        return Resolve(name ?? "") is { IsAbstract: false } type && type.IsAssignableTo(kind)
            ? type
            : throw Refusal(name);
    }

    private static BridgeException Refusal(string? name) => new(
        "TYPE_NOT_ALLOWED",
        $"{name ?? "An object with no $type"} is not an item, effect or parameter type of this YMM4, so nothing was "
        + "edited. Check the name, or install the YMM4 plugin that provides it.")
    { Subject = name };

    private static bool IsHostOrPlugin(Assembly assembly) =>
        assembly.GetReferencedAssemblies().Append(assembly.GetName()).Any(MemberTable.IsHost);

    private static bool IsPart(Type type) => type.Namespace == $"{MemberTable.Prefix}.Project.Effects"
        || type.GetInterfaces().Append(type).Append(type.BaseType!).Where(each => IsHostOrPlugin(each.Assembly))
            .Any(each => PartNames.Any(end => each.Name.EndsWith(end, StringComparison.Ordinal)));

    private void Check(JsonElement value, Func<string, bool> isVouchedFor)
    {
        if (value.ValueKind == JsonValueKind.Array)
        {
            foreach (var element in value.EnumerateArray())
            {
                Check(element, isVouchedFor);
            }
        }
        else if (value.ValueKind == JsonValueKind.Object)
        {
            foreach (var field in value.EnumerateObject())
            {
                if (!field.NameEquals(HostJson.TypeKey))
                {
                    Check(field.Value, isVouchedFor);
                }
                else if (field.Value.ToString() is var name && Resolve(name) is null && !isVouchedFor(name))
                {
                    throw Refusal(name);
                }
            }
        }
    }

    private Type? Resolve(string name)
    {
        if (known.TryGetValue(name, out var type))
        {
            return type;
        }

        // Brackets would let a generic argument bring in another type.
        var parts = name.Split(',', StringSplitOptions.TrimEntries);
        if (name.AsSpan().ContainsAny("[]*&\\") || parts is not [{ Length: > 0 } typeName, var assemblyName, ..])
        {
            return null;
        }

        // Types have moved between YMM4's own assemblies, and its serialiser knows where to.
        type = AppDomain.CurrentDomain.GetAssemblies()
            .Where(assembly => assembly.GetName().Name == assemblyName
                || (assemblyName == MemberTable.Prefix && MemberTable.IsHost(assembly.GetName())))
            .Where(IsHostOrPlugin)
            .Select(assembly => assembly.GetType(typeName))
            .FirstOrDefault(
                each => each is { IsClass: true } && (each.IsAssignableTo(host.Item.Type.Type) || IsPart(each)));
        return type is null ? null : known[name] = type;
    }
}
