using System.ComponentModel;
using System.Globalization;
using System.Net;
using System.Text;
using System.Windows;
using Ymm4d.Bridge;

namespace Ymm4d.Plugin;

/// <summary>
/// What the panel shows and changes. YMM4 makes and drops these as it likes, so it holds no state of the bridge's.
/// </summary>
public sealed class PanelViewModel : INotifyPropertyChanged
{
    private readonly BridgeServer? server = Entry.Server;
    private string? portProblem;

    public event PropertyChangedEventHandler? PropertyChanged;

    public string State => server?.State switch
    {
        BridgeState.Running => $"動作中（{server.Url}）",
        BridgeState.WaitingForAnotherYmm4 => "待機中（別の YMM4 が ymm4d と接続しています）",
        BridgeState.Failed => "開始できませんでした",
        _ => "停止中",
    };

    public string Problems => string.Join('\n', new[]
    {
        portProblem,
        server?.Problem,
        server?.MissingMembers is { Count: > 0 } missing
            ? $"この YMM4 では一部の機能を使えません（見つからないもの: {string.Join("、", missing)}）。"
            : null,
    }.OfType<string>());

    public Visibility ProblemsVisibility => Problems.Length > 0 ? Visibility.Visible : Visibility.Collapsed;

    public bool CanStart => server?.State is BridgeState.Stopped or BridgeState.Failed;

    public bool CanStop => server is not null && !CanStart;

    public string Port
    {
        get => field ?? Settings.Port.ToString(CultureInfo.InvariantCulture);
        set
        {
            // What was typed stays in the box, even while it is not yet a port.
            field = value;

            // With the IME on, digits come out full-width.
            var digits = value.Normalize(NormalizationForm.FormKC);
            var valid = int.TryParse(digits, CultureInfo.InvariantCulture, out var port)
                && port is >= 0 and <= IPEndPoint.MaxPort;
            portProblem = valid ? null : "ポートには 0〜65535 の数を入力してください。";
            Settings = valid ? Settings with { Port = port } : Settings;
        }
    }

    public bool AutoStart
    {
        get => Settings.AutoStart;
        set => Settings = Settings with { AutoStart = value };
    }

    public bool AllowAdvanced
    {
        get => Settings.AllowAdvanced;
        set => Settings = Settings with { AllowAdvanced = value };
    }

    private BridgeSettings Settings
    {
        get => server?.Settings ?? new();
        set => server?.Configure(value);
    }

    public void Start() => server?.Start();

    public void Stop() => server?.Stop();

    /// <summary>
    /// Follows the server only while the panel is on screen, so that a dropped panel can be collected.
    /// </summary>
    public void Follow(bool follow)
    {
        server?.Changed -= Refresh;
        if (follow)
        {
            server?.Changed += Refresh;
            Refresh(null, EventArgs.Empty);
        }
    }

    private void Refresh(object? sender, EventArgs change) => PropertyChanged?.Invoke(this, new(string.Empty));
}
