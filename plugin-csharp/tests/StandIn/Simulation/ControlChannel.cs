using System.Reflection;
using System.Text;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace StandIn;

/// <summary>
/// One JSON line in on standard input, <c>{"method": [arguments]}</c>, and one out. The stand-in exits when its
/// input ends, so it never outlives its test.
/// </summary>
static class ControlChannel
{
    public static void Start(Controls controls, Person person, Action exit) => new Thread(() =>
    {
        using var input = new StreamReader(Console.OpenStandardInput(), Encoding.UTF8);
        using var output = new StreamWriter(Console.OpenStandardOutput()) { AutoFlush = true };
        while (input.ReadLine() is { } line)
            output.WriteLine(Answer(JObject.Parse(line).Properties().Single(), controls, person));
        controls.Resume();
        exit();
    })
    { IsBackground = true }.Start();

    static string Answer(JProperty request, Controls controls, Person person)
    {
        try
        {
            var result = typeof(Controls).GetMethod(request.Name) is { } control
                ? Call(controls, control, request.Value).Result
                : Ui.Run(() => Call(person, typeof(Person).GetMethod(request.Name)!, request.Value)).Result;
            return JsonConvert.SerializeObject(new { result });
        }
        catch (AggregateException failure)
        {
            return JsonConvert.SerializeObject(new { error = failure.GetBaseException().ToString() });
        }
    }

    static async Task<object?> Call(object target, MethodInfo method, JToken arguments)
    {
        var result = method.Invoke(target, [.. method.GetParameters().Select(parameter => arguments[parameter.Position]!.ToObject(parameter.ParameterType))]);
        if (result is not Task task)
            return result;
        await task;
        return null;
    }
}
