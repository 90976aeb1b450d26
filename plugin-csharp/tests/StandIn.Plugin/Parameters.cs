namespace YukkuriMovieMaker.Plugin.Voice
{
    public interface IVoiceParameter;

    public interface IVoicePronounce;

    public abstract class VoiceParameterBase : UndoRedo.UndoRedoable, IVoiceParameter
    {
        public int Speed { get; set => Set(ref field, value); } = 100;
    }

    public abstract class VoicePronounceBase : UndoRedo.UndoRedoable, IVoicePronounce;
}

namespace YukkuriMovieMaker.Plugin.Tachie
{
    public interface ITachieCharacterParameter;

    public interface ITachieItemParameter;

    public interface ITachieFaceParameter;

    public abstract class TachieCharacterParameterBase : UndoRedo.UndoRedoable, ITachieCharacterParameter;

    public abstract class TachieItemParameterBase : UndoRedo.UndoRedoable, ITachieItemParameter;

    public abstract class TachieFaceParameterBase : UndoRedo.UndoRedoable, ITachieFaceParameter;
}

namespace YukkuriMovieMaker.Plugin.Shape
{
    public interface IShapeParameter;

    public abstract class ShapeParameterBase : UndoRedo.UndoRedoable, IShapeParameter;
}
