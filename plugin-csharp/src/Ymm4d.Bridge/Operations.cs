using Ymm4d.Bridge.Http;

namespace Ymm4d.Bridge;

/// <summary>The protocol's operations by name.</summary>
internal sealed class Operations(IHostShell shell, Func<BridgeSettings> settings)
{
    public IReadOnlyList<string> MissingMembers { get; } = [];

    public Task<object?> AnswerAsync(Exchange exchange) => exchange.Operation == "ping"
        ? Task.FromResult<object?>(new { Wire.Protocol, Dialog = shell.DialogTitle, settings().AllowAdvanced })
        : throw new BridgeException("UNKNOWN_OPERATION", $"This plugin has no operation {exchange.Operation}.");
}
