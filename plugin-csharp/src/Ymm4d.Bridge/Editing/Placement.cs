using System.Text.Json;
using Ymm4d.Bridge.Host;

namespace Ymm4d.Bridge.Editing;

/// <summary>The frames from <paramref name="Start"/> up to <paramref name="End"/> on a layer.</summary>
internal readonly record struct Placement(int Layer, long Start, long End)
{
    public static Placement Of(Ymm4 host, object item) =>
        Of(host.Item.Layer.Get<int>(item), host.Item.Frame.Get<int>(item), host.Item.Length.Get<int>(item));

    public static Placement Of(Fields fields)
    {
        int Read(string name) =>
            fields.TryGetValue(name, out var value)
                && value.ValueKind == JsonValueKind.Number && value.TryGetInt32(out var whole)
                ? whole
                : throw BridgeException.Invalid($"An item's {name} must be a whole number, so nothing was edited.");
        return Of(Read("Layer"), Read("Frame"), Read("Length"));
    }

    /// <summary>
    /// The first place where one that is new overlaps any other. Old overlaps are not this edit's fault.
    /// </summary>
    public static Placement? FirstOverlap(IEnumerable<(Placement Place, bool IsNew)> all)
    {
        foreach (var layer in all.GroupBy(each => each.Place.Layer))
        {
            var (endOfAny, endOfNew) = (long.MinValue, long.MinValue);
            foreach (var (place, isNew) in layer.OrderBy(each => each.Place.Start))
            {
                if (place.Start < (isNew ? endOfAny : endOfNew))
                {
                    return place;
                }

                endOfAny = Math.Max(endOfAny, place.End);
                endOfNew = isNew ? Math.Max(endOfNew, place.End) : endOfNew;
            }
        }

        return null;
    }

    public bool IsWithin(Placement outer) => Layer == outer.Layer && Start >= outer.Start && End <= outer.End;

    private static Placement Of(int layer, int frame, int length) => new(layer, frame, (long)frame + length);
}
