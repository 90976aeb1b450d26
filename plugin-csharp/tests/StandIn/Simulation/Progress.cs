namespace YukkuriMovieMaker.ViewModels
{
    /// <summary>Behind a modal window that only shows how far some work has come.</summary>
    sealed record ProgressViewModel(string Title);
}

namespace StandIn
{
    sealed partial class Person
    {
        /// <summary>A question is a message box, which leaves the progress window's view model in place.</summary>
        public void ShowProgress(string title, string? question)
        {
            main.ModalViewModel.Value = new YukkuriMovieMaker.ViewModels.ProgressViewModel(title);
            Dialogs.Show(question ?? title);
        }
    }
}
