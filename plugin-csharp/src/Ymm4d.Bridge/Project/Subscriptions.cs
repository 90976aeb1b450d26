using System.ComponentModel;
using Ymm4d.Bridge.Host;

namespace Ymm4d.Bridge.Project;

/// <summary>Event handlers that end together. YMM4 calls them, on any thread, so none may throw.</summary>
internal sealed class Subscriptions : IDisposable
{
    private readonly List<Action> ends = [];

    /// <summary>Does nothing if the event is missing from this YMM4.</summary>
    public void Add(Member source, object target, Action notify)
    {
        if (source.Exists)
        {
            ends.Add(source.Subscribe(target, notify));
        }
    }

    /// <summary>Does nothing if the target does not announce its changes.</summary>
    public void Add(object? target, Action<string?> notify)
    {
        if (target is INotifyPropertyChanged source)
        {
            void Handle(object? sender, PropertyChangedEventArgs change) => notify(change.PropertyName);
            source.PropertyChanged += Handle;
            ends.Add(() => source.PropertyChanged -= Handle);
        }
    }

    public void Dispose()
    {
        ends.ForEach(end => end());
        ends.Clear();
    }
}
