using System.Reflection;

namespace Ymm4d.Bridge.Host;

internal enum Feature
{
    Timeline,
    Editing,
    TimelineLength,
    Characters,
    Voices,
    NewItems,
    Effects,
    Projects,
    Scenes,
    Output,
    Frames,
    Audio,
    Selection,
    Playback,
    Undo,
}

/// <summary>A type of YMM4, or just its name if this YMM4 lacks it.</summary>
internal sealed record HostType(string Name, Type? Type);

/// <summary>Finds YMM4's types and members, and knows which features the missing ones disable.</summary>
internal sealed class MemberTable
{
    public const string Prefix = "YukkuriMovieMaker";

    private const BindingFlags Declared = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance
        | BindingFlags.Static | BindingFlags.DeclaredOnly;

    private readonly List<Member> members = [];
    private readonly Assembly[] assemblies = FindAssemblies();

    public IEnumerable<Member> Missing => members.Where(member => !member.Exists);

    public static BridgeException Unavailable(IReadOnlyList<string> names) => new(
        "FEATURE_UNAVAILABLE",
        $"This version of YMM4 lacks {string.Join(", ", names)}, which that needs. Update ymm4d and its plugin; "
        + "other features still work.",
        new { MissingMembers = names });

    public static bool IsHost(AssemblyName name) => name.Name?.StartsWith(Prefix, StringComparison.Ordinal) == true;

    /// <summary>The most derived of a type's members by that name, whatever its visibility.</summary>
    public static IEnumerable<T> Find<T>(Type? type, string name)
        where T : MemberInfo
    {
        var owners = new List<Type>();
        for (var each = type; each is not null; each = each.BaseType)
        {
            owners.Add(each);
        }

        return owners.Concat(type?.GetInterfaces() ?? [])
            .SelectMany(owner => owner.GetMember(name, Declared)).OfType<T>();
    }

    public bool Has(Feature feature) => Missing.All(member => member.Feature != feature);

    public void Require(params Feature[] features)
    {
        if (!features.All(Has))
        {
            throw Unavailable([.. Missing.Where(each => each.Feature is { } needed && features.Contains(needed))
                .Select(each => each.Name)]);
        }
    }

    public HostType Type(string name) => new(
        name[(name.LastIndexOf('.') + 1)..],
        assemblies.Select(assembly => assembly.GetType($"{Prefix}.{name}")).FirstOrDefault(type => type is not null));

    public Member Property(Feature? feature, HostType owner, string name, bool settable = false) => Add(
        feature, owner, name, Find<PropertyInfo>(owner.Type, name).FirstOrDefault(each => each.CanWrite || !settable));

    /// <summary>Something to read: a field, a property or a value of an enum.</summary>
    public Member Value(Feature? feature, HostType owner, string name) => Add(
        feature,
        owner,
        name,
        Find<MemberInfo>(owner.Type, name).FirstOrDefault(each => each is FieldInfo or PropertyInfo));

    public Member Event(Feature? feature, HostType owner, string name) =>
        Add(feature, owner, name, Find<EventInfo>(owner.Type, name).FirstOrDefault());

    /// <param name="given">The types of the arguments that we pass; null where any will do.</param>
    public Member Method(Feature? feature, HostType owner, string name, params Type?[] given) =>
        Add(feature, owner, name, Best(Find<MethodInfo>(owner.Type, name), given));

    public Member Constructor(Feature feature, HostType owner, params Type?[] given) => Add(
        feature, owner, "ctor", Best(owner.Type?.GetConstructors() ?? [], given));

    private static MethodBase? Best(IEnumerable<MethodBase> candidates, Type?[] given) => candidates
        .Where(method => method.GetParameters() is var parameters
            && parameters.Length >= given.Length
            && parameters.Select((parameter, at) => at < given.Length
                ? given[at] is null || parameter.ParameterType.IsAssignableFrom(given[at])
                : parameter.IsOptional).All(fits => fits))
        .MinBy(method => method.GetParameters().Length);

    private static Assembly[] FindAssemblies()
    {
        static Assembly[] Loaded() =>
            [.. AppDomain.CurrentDomain.GetAssemblies().Where(each => IsHost(each.GetName()))];

        // The plugin starts early, before YMM4 has used all of its assemblies.
        foreach (var name in Loaded().SelectMany(each => each.GetReferencedAssemblies()).Where(IsHost))
        {
            try
            {
                Assembly.Load(name);
            }
            catch (IOException)
            {
                // Its members are then reported as missing.
            }
        }

        return Loaded();
    }

    private Member Add(Feature? feature, HostType owner, string name, MemberInfo? info)
    {
        var member = new Member($"{owner.Name}.{name}", feature, info);
        members.Add(member);
        return member;
    }
}
