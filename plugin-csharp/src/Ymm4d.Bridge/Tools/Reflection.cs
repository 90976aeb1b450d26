using System.Collections;
using System.Reflection;
using System.Text.Json;
using System.Windows.Input;
using Ymm4d.Bridge.Host;
using Ymm4d.Bridge.Project;

namespace Ymm4d.Bridge.Tools;

internal sealed record ReflectRequest(
    string Operation,
    string? Target = null,
    string? Path = null,
    JsonElement Value = default,
    string? Method = null,
    JsonElement[]? Args = null,
    string? Name = null,
    JsonElement Param = default);

/// <summary>Reaches any member of YMM4 by name, for ymm4_advanced. UI thread only.</summary>
internal sealed class Reflection(Ymm4 host, IHostShell shell, Controls controls)
{
    public const string ListCommands = "list_commands";

    private static readonly string[] Targets = ["Main", "ActiveTimeline", "Player", "Project"];

    public async Task<object> RunAsync(Epoch open, ReflectRequest request)
    {
        if (request.Operation == ListCommands)
        {
            return Commands(open);
        }

        var name = request.Target ?? Targets[0];
        var root = Target(open, name) ?? throw new BridgeException(
            "TARGET_NOT_FOUND", $"YMM4 has no target {name} now. Choose one of {string.Join(", ", Targets)}.");
        var steps = ObjectPath.Steps(request.Path);
        object Reached() => ObjectPath.Follow(root, steps)
            ?? throw new BridgeException("PATH_NOT_FOUND", $"{request.Path} is null. See what there is with inspect.");
        return request.Operation switch
        {
            "get" => Shown(ObjectPath.Follow(root, steps)),
            "inspect" => Inspect(Reached()),
            "set" => await WriteAsync(open, "REFLECTION_SET_FAILED", Setter(root, steps, request.Value)),
            "invoke" => await WriteAsync(
                open, "REFLECTION_INVOKE_FAILED", Caller(Reached(), request.Method ?? "", request.Args ?? [])),
            "command" => await WriteAsync(
                open, "COMMAND_FAILED", Commander(Reached(), request.Name ?? "", request.Param)),
            _ => throw BridgeException.Invalid($"There is no advanced action {request.Operation}."),
        };
    }

    private static object Shown(object? value) => new { Type = value?.GetType().FullName, Value = Values.Show(value) };

    private static IEnumerable<PropertyInfo> PropertiesOf(object target) =>
        target.GetType().GetProperties(BindingFlags.Public | BindingFlags.Instance)
            .Where(each => each.GetIndexParameters() is []);

    private static IEnumerable<(string Name, ICommand Command)> CommandsOf(object target) => PropertiesOf(target)
        .Where(each => each.PropertyType.IsAssignableTo(typeof(ICommand)))
        .Select(each => (each.Name, Command: (Values.OrNull(() => each.GetValue(target)) as ICommand)!))
        .Where(each => each.Command is not null);

    private static object Inspect(object target) => new
    {
        Type = target.GetType().FullName,
        Properties = PropertiesOf(target).Select(each => new
        {
            each.Name,
            Type = each.PropertyType.Name,
            Writable = each.SetMethod?.IsPublic == true,
            Value = Values.OrNull(() => Values.Show(ObjectPath.Unwrap(each.GetValue(target)))),
        }).ToList(),
        Methods = target.GetType().GetMethods()
            .Where(each => !each.IsSpecialName && each.DeclaringType != typeof(object)).Select(Signature).ToList(),
    };

    private static string Signature(MethodInfo method)
    {
        var parameters = method.GetParameters().Select(each => $"{each.ParameterType.Name} {each.Name}");
        return $"{method.Name}({string.Join(", ", parameters)})";
    }

    private static Func<Task<object>> Setter(object root, List<string> steps, JsonElement value)
    {
        var holder = steps.SkipLast(1).Aggregate((object?)root, ObjectPath.Step);
        var (owner, member) = ObjectPath.Locate(holder, steps.LastOrDefault() ?? "")
            ?? throw new BridgeException(
                "MEMBER_NOT_FOUND", "The path does not end in a property. See them with inspect.");
        var held = new Member(member.Name, null, member).Get(owner);
        if (ObjectPath.WrappedValue(held) is { } inner)
        {
            (owner, member) = (held!, inner);
        }

        // A struct is reached as a copy, so a write to it would read back and change nothing.
        if (owner is ValueType || member is not PropertyInfo { SetMethod.IsPublic: true } property)
        {
            throw new BridgeException(
                "MEMBER_READ_ONLY", $"{steps[^1]} cannot be set. inspect says which properties can.");
        }

        return () =>
        {
            var target = new Member(property.Name, null, property);
            var wanted = Values.Read(value, property.PropertyType);
            target.Set(owner, wanted);
            var actual = target.Get(owner);
            return StructuralComparisons.StructuralEqualityComparer.Equals(actual, wanted)
                ? Task.FromResult<object>(new { Verified = true, Value = Values.Show(actual) })
                : throw new BridgeException(
                    "REFLECTION_VERIFY_FAILED",
                    $"{steps[^1]} did not keep that value. Check its range.",
                    new { Actual = Values.Show(actual) });
        };
    }

    private static Func<Task<object>> Caller(object target, string name, JsonElement[] given)
    {
        foreach (var method in MemberTable.Find<MethodInfo>(target.GetType(), name)
            .Where(each => !each.ContainsGenericParameters))
        {
            var parameters = method.GetParameters();
            object Read() => given.Zip(parameters, (value, each) => Values.Read(value, each.ParameterType)).ToArray();
            if (given.Length <= parameters.Length && parameters.Skip(given.Length).All(each => each.IsOptional)
                && Values.OrNull(Read) is object?[] arguments)
            {
                return async () =>
                {
                    var result = await new Member(name, null, method).CallAsync(target, arguments);
                    return new { Type = result?.GetType().FullName, Result = Values.Show(result) };
                };
            }
        }

        throw new BridgeException(
            "METHOD_NOT_FOUND",
            $"{target.GetType().Name} has no method {name} that takes those arguments. See its methods with inspect.");
    }

    private Func<Task<object>> Commander(object target, string name, JsonElement given)
    {
        var own = CommandsOf(target).FirstOrDefault(each => each.Name == name || each.Name == $"{name}Command").Command;
        var shortcut = own is not null ? null : controls.Shortcuts().FirstOrDefault(each => each.Name == name).Command
            ?? throw new BridgeException(
                "COMMAND_NOT_FOUND", $"There is no command {name}. List them with list_commands.");
        return () =>
        {
            var parameter = Values.Read(given, typeof(object));
            if (own is null)
            {
                controls.Execute(name, shortcut!, parameter);
            }
            else
            {
                own.Execute(own.CanExecute(parameter) ? parameter : throw Controls.Unavailable(name));
            }

            return Task.FromResult<object>(new { Command = name });
        };
    }

    /// <summary>Anything may have changed afterwards. Recording keeps it out of the next edit's undo step.</summary>
    private async Task<object> WriteAsync(Epoch open, string failureCode, Func<Task<object>> write)
    {
        try
        {
            var result = await write();
            host.History.Record.Call(open.History);
            return result;
        }
        catch (Exception error) when (error is not BridgeException)
        {
            throw new BridgeException(
                failureCode, $"YMM4 refused that: {error.Message} Check the value or arguments with inspect.");
        }
        finally
        {
            open.NoteEditOfAnything();
        }
    }

    private object Commands(Epoch open)
    {
        // These keys are the tool contract's own.
        static Dictionary<string, object> Row(string name, Func<object> canExecute) =>
            new() { ["name"] = name, ["canExecuteNow"] = Values.OrNull(canExecute) ?? false };
        var targets = Targets.Where(name => Target(open, name) is not null).Select(name => new
        {
            Target = name,
            Commands = CommandsOf(Target(open, name)!)
                .Select(each => Row(each.Name, () => each.Command.CanExecute(null))).ToList(),
        });
        var shortcuts = controls.Shortcuts().Select(each => Row(each.Name, () => shell.CanExecute(each.Command, null)));
        return new { Targets = targets.Append(new { Target = "Shortcuts", Commands = shortcuts.ToList() }).ToList() };
    }

    private object? Target(Epoch open, string name) => name switch
    {
        "Main" => open.Main,
        "ActiveTimeline" => open.ActiveView,
        "Project" => open.Model,
        "Player" when host.Main.Areas.Exists => host.Main.Areas.GetAll(open.Main)
            .Select(area => Values.OrNull(() => ObjectPath.Follow(area, ["ViewModel"])))
            .FirstOrDefault(view => view?.GetType().Name == "PreviewViewModel"),
        _ => null,
    };
}
