using YukkuriMovieMaker.ViewModels;

namespace StandIn;

static class Launch
{
    /// <summary>Does what the command line asks. Called on the UI thread once the plugins have started.</summary>
    public static async void Run(MainViewModel main, string[] args, Action<int> exit)
    {
        if (args.Contains("-h"))
        {
            Console.WriteLine(CommandLineEncoder.Help);
            exit(0);
        }
        else if (args.Contains("--encode"))
            exit(await CommandLineEncoder.Run(main, args));
        else
        {
            if (args is [var project])
                await main.Open(project);
            ControlChannel.Start(new(), new(main), () => Ui.Context.Post(_ => exit(0), null));
        }
    }
}
