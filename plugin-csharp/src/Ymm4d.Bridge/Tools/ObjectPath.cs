using System.Collections;
using System.Globalization;
using System.Reflection;
using System.Text.RegularExpressions;
using Ymm4d.Bridge.Host;

namespace Ymm4d.Bridge.Tools;

/// <summary>Follows a path such as <c>Items[0].Item.Length</c>, looking through reactive wrappers.</summary>
internal static partial class ObjectPath
{
    public static List<string> Steps(string? path) => WholePath().IsMatch(path ?? "")
        ? [.. OneStep().Matches(path ?? "").Select(step => step.Value)]
        : throw new BridgeException("PATH_NOT_FOUND", $"{path} is not a path. Write it like Items[0].Item.Length.");

    public static object? Follow(object? start, IEnumerable<string> steps) => Unwrap(steps.Aggregate(start, Step));

    /// <summary>The object that has the named member: <paramref name="holder"/>, or the value that it wraps.</summary>
    public static (object Owner, MemberInfo Member)? Locate(object? holder, string name)
    {
        foreach (var owner in new[] { Unwrap(holder), holder })
        {
            if (MemberTable.Find<MemberInfo>(owner?.GetType(), name).FirstOrDefault(IsValue) is { } member)
            {
                return (owner!, member);
            }
        }

        return null;
    }

    public static object? Step(object? holder, string step)
    {
        if (step.StartsWith('['))
        {
            var index = int.Parse(step[1..^1], CultureInfo.InvariantCulture);
            var found = (Unwrap(holder) as IEnumerable)?.Cast<object?>().Skip(index).Take(1).ToList();
            return found is [var element] ? element : throw NotFound(step);
        }

        return Locate(holder, step) is var (owner, member)
            ? new Member(step, null, member).Get(owner)
            : throw NotFound(step);
    }

    public static PropertyInfo? WrappedValue(object? value) =>
        value?.GetType().Name.Contains("ReactiveProperty", StringComparison.Ordinal) == true
            ? value.GetType().GetProperty("Value")
            : null;

    public static object? Unwrap(object? value) => WrappedValue(value) is { } inner ? inner.GetValue(value) : value;

    private static bool IsValue(MemberInfo member) => member is FieldInfo
        || (member is PropertyInfo { CanRead: true } property && property.GetIndexParameters() is []);

    private static BridgeException NotFound(string step) =>
        new("PATH_NOT_FOUND", $"There is no {step} on that path. See what there is with inspect.");

    [GeneratedRegex(@"^(\.?\w+(?!\w)|\[[0-9]{1,9}\])*$")]
    private static partial Regex WholePath();

    [GeneratedRegex(@"\w+|\[[0-9]+\]")]
    private static partial Regex OneStep();
}
