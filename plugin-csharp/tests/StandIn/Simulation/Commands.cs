using YukkuriMovieMaker.Settings;
using YukkuriMovieMaker.ViewModels;

namespace StandIn;

/// <summary>What the main window does with a routed command. As in YMM4, nothing tells when it is done.</summary>
sealed class Commands(MainViewModel main)
{
    public bool CanExecute(CommandType type) => type switch
    {
        CommandType.Undo => main.Model.UndoRedoManager.IsUndoable,
        CommandType.Redo => main.Model.UndoRedoManager.IsRedoable,
        CommandType.Delete => !main.Model.Timeline.SelectedItems.IsEmpty,
        CommandType.SaveProject => main.Model.ProjectFilePath is not null,
        _ => true,
    };

    public void Execute(CommandType type, object? parameter)
    {
        Ui.VerifyAccess();
        var (model, timeline) = (main.Model, main.Model.Timeline);
        var preview = (PreviewViewModel)main.AnchorableAreaViewModels[0].ViewModel;
        _ = type switch
        {
            CommandType.Undo => model.UndoRedoManager.UndoAsync(),
            CommandType.Redo => model.UndoRedoManager.RedoAsync(),
            CommandType.Seek => preview.SeekAsync((int)parameter!),
            CommandType.SeekToNextFrame => preview.SeekAsync(timeline.CurrentFrame + 1),
            CommandType.SeekToPreviousFrame => preview.SeekAsync(Math.Max(0, timeline.CurrentFrame - 1)),
            CommandType.SeekToStart => preview.SeekAsync(0),
            CommandType.SeekToEnd => preview.SeekAsync(timeline.Length),
            CommandType.PlayPause => preview.TogglePlayAsync(),
            CommandType.Stop => preview.StopAsync(),
            CommandType.SplitCurrentPositionItems => Edit(() => timeline.Split(timeline.Items, timeline.CurrentFrame)),
            CommandType.Delete => Edit(() => timeline.DeleteItems(timeline.SelectedItems)),
            CommandType.SelectAll => Edit(() => timeline.SelectItems(timeline.Items)),
            CommandType.CreateNewScene => Edit(model.CreateNewScene),
            CommandType.SaveProject => Edit(() => main.SaveProject(model.ProjectFilePath!)),
            _ => throw new ArgumentOutOfRangeException(nameof(type)),
        };
    }

    Task Edit(Action edit)
    {
        edit();
        main.Model.UndoRedoManager.Record();
        return Task.CompletedTask;
    }
}
