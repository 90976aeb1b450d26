using System.Collections;
using System.ComponentModel;
using System.Globalization;
using System.Text.Json;

namespace Ymm4d.Bridge.Tools;

/// <summary>Between YMM4's objects and plain JSON values. No type is ever taken from a request.</summary>
internal static class Values
{
    private const int LongestText = 2000;

    /// <summary>Null for an object that has no plain form.</summary>
    public static object? Plain(object? value) => value switch
    {
        string or bool or decimal => value,
        IntPtr or UIntPtr => value.ToString(),
        _ when value?.GetType().IsPrimitive == true => value,
        ValueType => Convert.ToString(value, CultureInfo.InvariantCulture),
        _ => null,
    };

    public static object? Show(object? value)
    {
        var shown = value is ICollection list ? $"{list.Count} elements" : Plain(value) ?? value?.ToString();
        return shown is string { Length: > LongestText } text
            ? $"{text[..LongestText]}… ({text.Length} characters)"
            : shown;
    }

    /// <summary>Numbers and the like may come as text.</summary>
    public static object? Read(JsonElement value, Type type)
    {
        if (value.ValueKind is JsonValueKind.Null or JsonValueKind.Undefined)
        {
            return !type.IsValueType || Nullable.GetUnderlyingType(type) is not null
                ? null
                : throw new FormatException($"A {type.Name} cannot be null.");
        }

        if (type == typeof(object))
        {
            type = value.ValueKind switch
            {
                JsonValueKind.Number => value.TryGetInt32(out _) ? typeof(int) : typeof(double),
                JsonValueKind.True or JsonValueKind.False => typeof(bool),
                JsonValueKind.Array => typeof(string[]),
                _ => typeof(string),
            };
        }

        if (type.IsArray && value.ValueKind == JsonValueKind.Array)
        {
            var array = Array.CreateInstanceFromArrayType(type, value.GetArrayLength());
            value.EnumerateArray().Select(each => Read(each, type.GetElementType()!)).ToArray().CopyTo(array, 0);
            return array;
        }

        return type.IsValueType || type == typeof(string)
            ? TypeDescriptor.GetConverter(type).ConvertFromInvariantString(value.ToString())
            : throw new FormatException($"A {type.Name} cannot be given as JSON.");
    }

    /// <summary>For listings, in which one getter that throws must not hide the others.</summary>
    public static object? OrNull(Func<object?> read)
    {
        try
        {
            return read();
        }
        catch (Exception)
        {
            return null;
        }
    }
}
