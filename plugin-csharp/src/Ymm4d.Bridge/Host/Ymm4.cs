using static Ymm4d.Bridge.Host.Feature;

namespace Ymm4d.Bridge.Host;

/// <summary>
/// Every member of YMM4 that the bridge names, with the feature that needs it (null: there is another way).
/// docs/plugin.md gives the evidence for each. Add none on a guess.
/// </summary>
internal sealed class Ymm4
{
    public Ymm4()
    {
        Main = new(Table);
        Timeline = new(Table);
        Item = new(Table);
        Voice = new(Table, Timeline);
        History = new(Table);
        Defaults = new(Table);
        Output = new(Table, Main, Timeline);
        Commands = new(Table);
        var json = Table.Type("Json.Json");
        GetJsonText = Table.Method(Feature.Timeline, json, "GetJsonText", [null]);
        LoadFromText = Table.Method(Feature.Editing, json, "LoadFromText", typeof(string));
    }

    public MemberTable Table { get; } = new();

    public MainMembers Main { get; }

    public TimelineMembers Timeline { get; }

    public ItemMembers Item { get; }

    public VoiceMembers Voice { get; }

    public HistoryMembers History { get; }

    public DefaultsMembers Defaults { get; }

    public OutputMembers Output { get; }

    public CommandMembers Commands { get; }

    public Member GetJsonText { get; }

    public Member LoadFromText { get; }

    public string? Version => Timeline.Type.Type?.Assembly.GetName().Version?.ToString();

    private static HostType TypeOf(Member member) => new(member.Name, member.ValueType);

    internal sealed class MainMembers
    {
        public MainMembers(MemberTable table)
        {
            var main = table.Type("ViewModels.MainViewModel");
            Model = table.Value(Feature.Timeline, main, "model");
            ActiveView = table.Property(Feature.Timeline, main, "ActiveTimelineViewModel");
            Path = table.Property(Feature.Timeline, main, "ProjectFilePath");
            PathValue = table.Property(Feature.Timeline, TypeOf(Path), "Value");
            IsSaved = table.Property(Projects, main, "IsSaved");
            Open = table.Method(Projects, main, "OpenProject", typeof(string));
            Save = table.Method(Projects, main, "SaveProject", typeof(string));
            Modal = table.Property(null, main, "ModalViewModel");
            ModalValue = table.Property(null, TypeOf(Modal), "Value");
            Progress = table.Type("ViewModels.ProgressViewModel");
            ProgressTitle = table.Property(null, Progress, "Title");
            Status = table.Property(null, main, "AsyncAwaitStatus");
            IsBusy = table.Property(null, TypeOf(Status), "IsBusy");
            Areas = table.Property(null, main, "AnchorableAreaViewModels");

            var model = table.Type("Project.MainModel");
            Scenes = table.Property(Feature.Timeline, model, "Scenes");
            History = table.Property(Feature.Timeline, model, "UndoRedoManager");
            SelectScene = table.Method(Feature.Scenes, model, "SelectScene", table.Type("Project.Timeline").Type);
            Timelines = table.Property(Feature.Timeline, table.Type("Project.Scenes"), "Timelines");

            var view = table.Type("ViewModels.TimelineViewModel");
            ViewTimeline = table.Value(Feature.Timeline, view, "timeline");
            ViewCharacters = table.Property(Characters, view, "Characters");
            IsPlaying = table.Property(Playback, view, "IsPlaying");
            IsPlayingValue = table.Property(Playback, TypeOf(IsPlaying), "Value");
            CharacterName = table.Property(Characters, table.Type("Project.Character"), "Name");
        }

        public Member Model { get; }
        public Member ActiveView { get; }
        public Member Path { get; }
        public Member PathValue { get; }
        public Member IsSaved { get; }
        public Member Open { get; }
        public Member Save { get; }
        public Member Modal { get; }
        public Member ModalValue { get; }
        public HostType Progress { get; }
        public Member ProgressTitle { get; }
        public Member Status { get; }
        public Member IsBusy { get; }
        public Member Areas { get; }
        public Member Scenes { get; }
        public Member History { get; }
        public Member SelectScene { get; }
        public Member Timelines { get; }
        public Member ViewTimeline { get; }
        public Member ViewCharacters { get; }
        public Member IsPlaying { get; }
        public Member IsPlayingValue { get; }
        public Member CharacterName { get; }
    }

    internal sealed class TimelineMembers
    {
        public TimelineMembers(MemberTable table)
        {
            Type = table.Type("Project.Timeline");
            Id = table.Property(Feature.Timeline, Type, "ID");
            Name = table.Property(Feature.Timeline, Type, "Name");
            Items = table.Property(Feature.Timeline, Type, "Items", settable: true);
            Length = table.Property(Feature.Timeline, Type, "Length");
            SettableLength = table.Property(TimelineLength, Type, "Length", settable: true);
            Refresh = table.Method(Feature.Editing, Type, "RefreshTimelineLengthAndMaxLayer");
            CurrentFrame = table.Property(Selection, Type, "CurrentFrame");
            SelectedItems = table.Property(Selection, Type, "SelectedItems", settable: true);
            LayerSettings = table.Property(Feature.Timeline, Type, "LayerSettings");
            LayerLimit = table.Value(null, Type, "LayerLimit");
            Edited = table.Event(null, Type, "UndoRedoCommandCreated");
            VideoInfo = table.Property(Feature.Timeline, Type, "VideoInfo");

            var video = table.Type("Project.VideoInfo");
            Fps = table.Property(Feature.Timeline, video, "FPS");
            Width = table.Property(Feature.Timeline, video, "Width");
            Height = table.Property(Feature.Timeline, video, "Height");
            Hz = table.Property(Feature.Timeline, video, "Hz");
            TimeOfFrame = table.Method(Frames, video, "GetTimeFrom", typeof(int));
        }

        public HostType Type { get; }
        public Member Id { get; }
        public Member Name { get; }
        public Member Items { get; }
        public Member Length { get; }
        public Member SettableLength { get; }
        public Member Refresh { get; }
        public Member CurrentFrame { get; }
        public Member SelectedItems { get; }
        public Member LayerSettings { get; }
        public Member LayerLimit { get; }
        public Member Edited { get; }
        public Member VideoInfo { get; }
        public Member Fps { get; }
        public Member Width { get; }
        public Member Height { get; }
        public Member Hz { get; }
        public Member TimeOfFrame { get; }
    }

    internal sealed class ItemMembers
    {
        public ItemMembers(MemberTable table)
        {
            Type = table.Type("Project.Items.BaseItem");
            Frame = table.Property(Feature.Editing, Type, "Frame");
            Layer = table.Property(Feature.Editing, Type, "Layer");
            Length = table.Property(Feature.Editing, Type, "Length", settable: true);
            SetFps = table.Method(Feature.Editing, Type, "SetFPS", typeof(int));
            BeginEdit = table.Method(Voices, Type, "BeginEdit");
            EndEdit = table.Method(Voices, Type, "EndEditAsync");
            Edited = table.Event(null, Type, "UndoRedoCommandCreated");

            Animation = table.Type("Commons.Animation");
            CopyAnimation = table.Method(null, Animation, "CopyFrom", Animation.Type);
            Minimum = table.Property(Effects, Animation, "MinValue");
            Maximum = table.Property(Effects, Animation, "MaxValue");
            FirstValue = table.Method(Effects, Animation, "GetFirstValue");

            var character = table.Type("Project.Character").Type;
            WithCharacter = [.. ((string[])["VoiceItem", "TachieItem", "TachieFaceItem"])
                .Select(name => table.Type($"Project.Items.{name}"))
                .Select(type => (
                    type,
                    table.Constructor(Characters, type, character),
                    table.Property(Characters, type, "Character")))];
        }

        public HostType Type { get; }
        public Member Frame { get; }
        public Member Layer { get; }
        public Member Length { get; }
        public Member SetFps { get; }
        public Member BeginEdit { get; }
        public Member EndEdit { get; }
        public Member Edited { get; }
        public HostType Animation { get; }
        public Member CopyAnimation { get; }
        public Member Minimum { get; }
        public Member Maximum { get; }
        public Member FirstValue { get; }
        public (HostType Type, Member Constructor, Member Character)[] WithCharacter { get; }
    }

    internal sealed class VoiceMembers
    {
        public VoiceMembers(MemberTable table, TimelineMembers timeline)
        {
            Type = table.Type("Project.Items.VoiceItem");
            Serif = table.Property(Voices, Type, "Serif", settable: true);
            Hatsuon = table.Property(Voices, Type, "Hatsuon", settable: true);
            Parameter = table.Property(Voices, Type, "VoiceParameter", settable: true);
            Length = table.Property(Voices, Type, "VoiceLength");
            Cache = table.Property(Voices, Type, "VoiceCache");
            FilePath = table.Property(Voices, Type, "FilePath");
            DeriveReading = table.Method(Voices, Type, "SerifToHatsuonAsync");
            Synthesise = table.Method(Voices, Type, "CreateVoiceFileAsync");
            UnpackCache = table.Method(null, Type, "CreateVoiceFileFromCacheAsync");
            var helpers = table.Type("Project.Items.ItemEx");
            ResetLength = table.Method(
                Voices, helpers, "ResetLength", null, timeline.VideoInfo.ValueType, typeof(bool));
        }

        public HostType Type { get; }
        public Member Serif { get; }
        public Member Hatsuon { get; }
        public Member Parameter { get; }
        public Member Length { get; }
        public Member Cache { get; }
        public Member FilePath { get; }
        public Member DeriveReading { get; }
        public Member Synthesise { get; }
        public Member UnpackCache { get; }
        public Member ResetLength { get; }
    }

    internal sealed class HistoryMembers
    {
        public HistoryMembers(MemberTable table)
        {
            var manager = table.Type("UndoRedo.UndoRedoManager");
            Record = table.Method(Feature.Editing, manager, "Record");
            Recorded = table.Event(Feature.Timeline, manager, "Recorded");
            Undone = table.Event(Feature.Timeline, manager, "Undoed");
            Redone = table.Event(Feature.Timeline, manager, "Redoed");
            CanUndo = table.Property(Feature.Undo, manager, "IsUndoable");
            CanRedo = table.Property(Feature.Undo, manager, "IsRedoable");
            Undo = table.Method(Feature.Undo, manager, "UndoAsync");
            Redo = table.Method(Feature.Undo, manager, "RedoAsync");
        }

        public Member Record { get; }
        public Member Recorded { get; }
        public Member Undone { get; }
        public Member Redone { get; }
        public Member CanUndo { get; }
        public Member CanRedo { get; }
        public Member Undo { get; }
        public Member Redo { get; }
    }

    internal sealed class DefaultsMembers
    {
        public DefaultsMembers(MemberTable table)
        {
            var settings = table.Type("Settings.ItemSettings");
            Settings = table.Property(NewItems, settings, "Default");
            Items = table.Property(NewItems, settings, "DefaultItems");
            ByType = ((string[])["TextItem", "VideoItem", "AudioItem", "ImageItem"])
                .ToDictionary(name => name, name => table.Property(NewItems, TypeOf(Items), name));

            var loader = table.Type("Plugin.PluginLoader");
            VideoEffects = table.Value(Effects, loader, "VideoEffects");
            AudioEffects = table.Value(Effects, loader, "AudioEffects");
        }

        public Member Settings { get; }
        public Member Items { get; }
        public Dictionary<string, Member> ByType { get; }
        public Member VideoEffects { get; }
        public Member AudioEffects { get; }
    }

    internal sealed class OutputMembers
    {
        public OutputMembers(MemberTable table, MainMembers main, TimelineMembers timeline)
        {
            var scene = table.Type("Project.Scene");
            NewScene = table.Constructor(
                Feature.Output, scene, timeline.Type.Type, main.Scenes.ValueType, typeof(Guid[]));

            var source = table.Type("ItemEditor.TimelineSourceAndDevices");
            NewSource = table.Constructor(Frames, source, scene.Type);
            Update = table.Method(Frames, source, "Update", typeof(TimeSpan), null);
            Render = table.Method(Frames, source, "RenderBitmapSource");
            Exporting = table.Value(Frames, table.Type("Player.Video.TimelineSourceUsage"), "Exporting");

            TryCreateAudio = table.Method(Audio, scene, "TryCreateAudioSource", [null]);
            var stream = table.Type("Player.Audio.Effects.IAudioStream");
            Hz = table.Property(Audio, stream, "Hz");
            Seek = table.Method(Audio, stream, "Seek", typeof(long));
            Read = table.Method(Audio, stream, "Read", typeof(float[]), typeof(int), typeof(int));
        }

        public Member NewScene { get; }
        public Member NewSource { get; }
        public Member Update { get; }
        public Member Render { get; }
        public Member Exporting { get; }
        public Member TryCreateAudio { get; }
        public Member Hz { get; }
        public Member Seek { get; }
        public Member Read { get; }
    }

    internal sealed class CommandMembers
    {
        public CommandMembers(MemberTable table)
        {
            var settings = table.Type("Settings.CommandSettings");
            Settings = table.Property(Playback, settings, "Default");
            ByType = table.Property(Playback, settings, "Item");
            Type = new("CommandType", ByType.IndexType);
            PlayPause = table.Value(Playback, Type, "PlayPause");
            Stop = table.Value(Playback, Type, "Stop");
        }

        public Member Settings { get; }
        public Member ByType { get; }
        public HostType Type { get; }
        public Member PlayPause { get; }
        public Member Stop { get; }
    }
}
