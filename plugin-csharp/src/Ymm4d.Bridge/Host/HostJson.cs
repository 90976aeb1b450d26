global using Fields = System.Collections.Generic.OrderedDictionary<string, System.Text.Json.JsonElement>;

using System.Buffers;
using System.Collections.Concurrent;
using System.Runtime.InteropServices;
using System.Security.Cryptography;
using System.Text;
using System.Text.Json;
using Ymm4d.Bridge.Http;

namespace Ymm4d.Bridge.Host;

/// <summary>An item as it crosses the connection.</summary>
/// <param name="Stamp">A hash of all but the fields that YMM4 regenerates.</param>
/// <param name="AudioReference">What stands in <paramref name="Json"/> for the VoiceCache.</param>
/// <param name="FieldEnds">Where each field ends in <paramref name="Json"/>. The first is $type.</param>
internal sealed record ItemText(RawJson Json, string Stamp, string? AudioReference, string TypeName, int[] FieldEnds)
{
    public Fields Fields() => HostJson.FieldsOf(JsonSerializer.Deserialize<JsonElement>(Json.Utf8, Wire.Options));
}

/// <summary>Objects to and from JSON, by YMM4's own serialiser.</summary>
internal sealed class HostJson(Ymm4 host)
{
    public const string TypeKey = "$type";
    public const string VoiceCache = "VoiceCache";

    /// <summary>What decides the sound of a voice, and what YMM4 makes from that.</summary>
    public static readonly string[] SoundInputs = ["CharacterName", "Hatsuon", "VoiceParameter"];

    public static readonly string[] Regenerated = ["VoiceLength", "Pronounce", "LipSyncFrames", VoiceCache];

    private static readonly JsonDocumentOptions Deep = new() { MaxDepth = Wire.Options.MaxDepth };

    private static readonly ConcurrentDictionary<Type, string> TypeNames = new();

    private readonly HashSet<string> writtenTypes = [];

    public static Fields FieldsOf(JsonElement item)
    {
        var fields = new Fields(item.GetPropertyCount());
        foreach (var field in item.EnumerateObject())
        {
            fields[field.Name] = field.Value;
        }

        return fields;
    }

    public static Fields Merged(Fields fields, Fields changed)
    {
        var merged = new Fields(fields);
        foreach (var (name, value) in changed)
        {
            merged[name] = value;
        }

        return merged;
    }

    public static string? Text(Fields fields, string name) =>
        fields.TryGetValue(name, out var value) && value.ValueKind == JsonValueKind.String ? value.GetString() : null;

    /// <summary>Whether YMM4 itself has named that type inside an item.</summary>
    public bool HasWritten(string typeName) => writtenTypes.Contains(typeName);

    public RawJson Write(object value) => new(Encoding.UTF8.GetBytes(ToText(value)));

    /// <summary>
    /// With the $type that YMM4 leaves off a root object, and a reference in place of the VoiceCache.
    /// </summary>
    public ItemText Describe(object item)
    {
        using var document = JsonDocument.Parse(ToText(item), Deep);
        var buffer = new ArrayBufferWriter<byte>(8192);
        using var writer = new Utf8JsonWriter(buffer, new() { Encoder = Wire.Options.Encoder });
        var ends = new List<int>(128);
        void EndField() => ends.Add((int)writer.BytesCommitted + writer.BytesPending);
        var typeName = TypeNames.GetOrAdd(item.GetType(), type => $"{type.FullName}, {type.Assembly.GetName().Name}");
        writer.WriteStartObject();
        writer.WriteString(TypeKey, typeName);
        EndField();
        var regenerated = new List<JsonProperty>();
        foreach (var field in document.RootElement.EnumerateObject())
        {
            var name = field.Name;
            if (Regenerated.Contains(name))
            {
                regenerated.Add(field);
            }
            else if (name != TypeKey)
            {
                WriteField(writer, name, field.Value);
                EndField();
            }
        }

        writer.Flush();
        var stamp = Convert.ToHexStringLower(SHA256.HashData(buffer.WrittenSpan), 0, 12);
        string? reference = null;
        foreach (var field in regenerated)
        {
            if (field.NameEquals(VoiceCache) && field.Value.ValueKind == JsonValueKind.String
                && !field.Value.ValueEquals(""))
            {
                // Base64 needs no escapes, so the text is what stands between the quotes.
                var text = JsonMarshal.GetRawUtf8Value(field.Value)[1..^1];
                reference = "sha256-" + Convert.ToHexStringLower(SHA256.HashData(text));
                writer.WriteString(VoiceCache, reference);
            }
            else
            {
                WriteField(writer, field.Name, field.Value);
            }

            EndField();
        }

        writer.WriteEndObject();
        writer.Flush();
        NoteTypes(buffer.WrittenSpan);
        return new(new(buffer.WrittenSpan.ToArray()), stamp, reference, typeName, [.. ends]);
    }

    /// <summary>Builds an item, or a part of one, from fields that <see cref="TypePolicy"/> has passed.</summary>
    public object Load(Type type, Fields fields, byte[]? audio = null)
    {
        var buffer = new ArrayBufferWriter<byte>(8192);
        using (var writer = new Utf8JsonWriter(buffer))
        {
            writer.WriteStartObject();
            foreach (var (name, value) in fields.Where(field => field.Key is not (TypeKey or VoiceCache)))
            {
                WriteField(writer, name, value);
            }

            if (audio is not null)
            {
                writer.WriteBase64String(VoiceCache, audio);
            }

            writer.WriteEndObject();
        }

        try
        {
            return host.LoadFromText.CallFor(type, Encoding.UTF8.GetString(buffer.WrittenSpan))
                ?? throw new JsonException("It gave nothing back.");
        }
        catch (Exception error) when (error is not BridgeException)
        {
            throw BridgeException.Invalid(
                $"YMM4 could not read the {type.Name}, so nothing was edited. Check the values. {error.Message}");
        }
    }

    public object Clone(object value) => host.LoadFromText.CallFor(value.GetType(), ToText(value))!;

    private static void WriteField(Utf8JsonWriter writer, string name, JsonElement value)
    {
        writer.WritePropertyName(name);
        writer.WriteRawValue(JsonMarshal.GetRawUtf8Value(value), skipInputValidation: true);
    }

    /// <summary>Inside a string the quotes would be escaped, so a user's text cannot pass for a type.</summary>
    private void NoteTypes(ReadOnlySpan<byte> json)
    {
        var key = "\"$type\":"u8;
        while (json.IndexOf(key) is var at and >= 0)
        {
            json = json[(at + key.Length)..].TrimStart(" \""u8);
            writtenTypes.Add(Encoding.UTF8.GetString(json[..Math.Max(0, json.IndexOf((byte)'"'))]));
        }
    }

    private string ToText(object value) => (string)host.GetJsonText.CallFor(value.GetType(), value)!;
}
