namespace YukkuriMovieMaker.Controls;

public class TextBoxSliderAttribute(string format, string unit, double min, double max) : Attribute
{
    internal (string Format, string Unit, double Min, double Max) Slider => (format, unit, min, max);
}

public sealed class AnimationSliderAttribute(string format, string unit, double min, double max)
    : TextBoxSliderAttribute(format, unit, min, max);

public sealed class ToggleSliderAttribute : Attribute;

public sealed class EnumComboBoxAttribute : Attribute;

public sealed class ColorPickerAttribute : Attribute;
