namespace StandIn;

/// <summary>The ways in which one user's YMM4 differs from another's.</summary>
sealed class Switches
{
    public static Switches Current { get; } = new();

    /// <summary>Whether synthesised audio is embedded in the project.</summary>
    public bool VoiceCache { get; set; } = true;

    /// <summary>Without an engine a voice ends up with no audio, and no error.</summary>
    public bool VoiceEngine { get; set; } = true;

    /// <summary>Whether a project's character that differs from the user's raises a question on opening.</summary>
    public bool AskAboutCharacters { get; set; }
}
