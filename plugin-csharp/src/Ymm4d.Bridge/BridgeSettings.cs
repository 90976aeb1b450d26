namespace Ymm4d.Bridge;

/// <summary>What the panel sets. Port 0 means any free one.</summary>
public sealed record BridgeSettings(int Port = 8765, bool AutoStart = true, bool AllowAdvanced = false);
