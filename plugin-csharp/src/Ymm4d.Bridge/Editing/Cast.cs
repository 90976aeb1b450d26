using Ymm4d.Bridge.Host;
using Ymm4d.Bridge.Project;

namespace Ymm4d.Bridge.Editing;

/// <summary>The user's characters, and the items that belong to one. UI thread only.</summary>
internal sealed class Cast(Ymm4 host, Epoch epoch)
{
    public IEnumerable<object> All => host.Main.ViewCharacters.GetAll(epoch.ActiveView);

    public object? NewItem(string typeName, string? characterName) =>
        host.Item.WithCharacter.FirstOrDefault(kind => kind.Type.Name == typeName)
            .Constructor?.Create(Named(characterName));

    /// <summary>JSON holds only the name. An item that replaces one keeps its character, as names may repeat.</summary>
    public void Bind(object item, string? name, object? replaced)
    {
        var kinds = host.Item.WithCharacter.Where(kind => kind.Type.Type?.IsInstanceOfType(item) == true);
        foreach (var (type, _, character) in kinds)
        {
            var inherited = type.Type!.IsInstanceOfType(replaced) ? character.Get(replaced) : null;
            var wanted = inherited is not null && NameOf(inherited) == name ? inherited
                : string.IsNullOrEmpty(name) ? null : Named(name);

            // YMM4 notes a voice's change of character, so one that has found its own is left alone.
            if (wanted is not null && character.Get(item) != wanted)
            {
                character.Set(item, wanted);
            }
        }
    }

    public object? CharacterOf(object? item) => host.Item.WithCharacter
        .FirstOrDefault(kind => kind.Character.Exists && kind.Type.Type!.IsInstanceOfType(item)).Character?.Get(item);

    public string NameOf(object character) => host.Main.CharacterName.Get<string>(character);

    private object Named(string? name) => All.Where(each => NameOf(each) == name).ToList() switch
    {
        [var only] => only,
        [] => throw new BridgeException(
            "CHARACTER_UNKNOWN", $"YMM4 has no character {name}. List them with get_info/characters.")
        { Subject = name },
        _ => throw new BridgeException(
            "CHARACTER_AMBIGUOUS", $"YMM4 has several characters named {name}. Rename all but one in YMM4.")
        { Subject = name },
    };
}
