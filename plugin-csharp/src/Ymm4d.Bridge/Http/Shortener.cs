using System.Buffers;
using Ymm4d.Bridge.Editing;
using Ymm4d.Bridge.Host;

namespace Ymm4d.Bridge.Http;

/// <summary>
/// Items repeat each other almost wholly. Within one request or answer, an item with the same keys as the last one
/// of its type crosses as its $type and the fields that differ, which spares both sides most of their parsing.
/// </summary>
internal sealed class Shortener
{
    private readonly Dictionary<string, ItemText> lastOfType = [];

    public static IEnumerable<Change> Restore(IEnumerable<Change> changes)
    {
        var lastOfType = new Dictionary<string, Fields>();
        foreach (var change in changes)
        {
            if (change is not { Handle: null, Fields: { } fields })
            {
                yield return change;
                continue;
            }

            var type = HostJson.Text(fields, HostJson.TypeKey) ?? "";
            lastOfType[type] = change.Whole ? fields
                : lastOfType.TryGetValue(type, out var last) ? HostJson.Merged(last, fields)
                : throw BridgeException.Invalid($"The first {type} of a commit must be whole.");
            yield return new(lastOfType[type]);
        }
    }

    public (RawJson Data, bool Whole) Shorten(ItemText item)
    {
        var last = lastOfType.GetValueOrDefault(item.TypeName);
        lastOfType[item.TypeName] = item;
        if (last?.FieldEnds.Length != item.FieldEnds.Length)
        {
            return (item.Json, true);
        }

        var shortened = new ArrayBufferWriter<byte>(1024);
        shortened.Write(Field(item, 0));
        for (var index = 1; index < item.FieldEnds.Length; index++)
        {
            var own = Field(item, index);
            var shared = own.CommonPrefixLength(Field(last, index));
            if (shared < own.IndexOf("\":"u8) + 2)
            {
                return (item.Json, true);
            }

            if (!own.SequenceEqual(Field(last, index)))
            {
                shortened.Write(own);
            }
        }

        shortened.Write("}"u8);
        return (new(shortened.WrittenSpan.ToArray()), false);
    }

    /// <summary>With the brace or comma before it.</summary>
    private static ReadOnlySpan<byte> Field(ItemText item, int index) =>
        item.Json.Utf8.AsSpan((index == 0 ? 0 : item.FieldEnds[index - 1])..item.FieldEnds[index]);
}
