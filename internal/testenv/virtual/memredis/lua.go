package memredis

import (
	"crypto/sha1" //nolint:gosec // Redis names scripts by it.
	"encoding/hex"
	"strconv"
	"strings"
	"sync"

	luajson "github.com/alicebob/miniredis/v2/gopher-json"
	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"
)

// compiled has each script that any server has seen, by its source.
var compiled sync.Map

type script struct {
	sha   string
	proto *lua.FunctionProto
}

// An interpreter runs one server's scripts, on one Lua state.
type interpreter struct {
	state  *lua.LState
	call   func(args []string) any
	loaded map[string]*lua.LFunction // By SHA-1.
}

func newInterpreter(call func(args []string) any) *interpreter {
	state := lua.NewState(lua.Options{SkipOpenLibs: true, RegistrySize: 1024, RegistryMaxSize: 1 << 16, CallStackSize: 64})
	in := &interpreter{state: state, call: call, loaded: map[string]*lua.LFunction{}}
	for _, open := range []lua.LGFunction{lua.OpenBase, lua.OpenTable, lua.OpenString, lua.OpenMath} {
		state.Push(state.NewFunction(open))
		state.Call(0, 0)
	}
	luajson.Loader(state)
	state.SetGlobal("cjson", state.Get(-1))
	state.Pop(1)
	state.SetGlobal("redis", state.SetFuncs(state.NewTable(), map[string]lua.LGFunction{"call": in.redisCall}))

	// As in Redis, a script may not use a global variable, which here would also outlive it.
	refuse := func(state *lua.LState) int {
		state.RaiseError("a script used the global variable %s", state.ToString(2))
		return 0
	}
	state.SetMetatable(state.G.Global, state.SetFuncs(state.NewTable(), map[string]lua.LGFunction{"__index": refuse, "__newindex": refuse}))
	return in
}

func compile(source string) (script, error) {
	if known, ok := compiled.Load(source); ok {
		return known.(script), nil
	}
	chunk, err := parse.Parse(strings.NewReader(source), "script")
	if err != nil {
		return script{}, err
	}
	proto, err := lua.Compile(chunk, "script")
	if err != nil {
		return script{}, err
	}
	sum := sha1.Sum([]byte(source)) //nolint:gosec // Redis names scripts by it.
	s := script{hex.EncodeToString(sum[:]), proto}
	compiled.Store(source, s)
	return s, nil
}

func (in *interpreter) eval(source string, args []string) any {
	s, err := compile(source)
	if err != nil {
		return replyError("ERR Error compiling script: " + err.Error())
	}
	in.loaded[s.sha] = in.state.NewFunctionFromProto(s.proto)
	return in.evalSHA(s.sha, args)
}

// evalSHA runs a script. args has the number of keys, the keys, and the other arguments.
func (in *interpreter) evalSHA(sha string, args []string) any {
	function := in.loaded[sha]
	if function == nil {
		return replyError("NOSCRIPT No matching script. Please use EVAL.")
	}
	keys, _ := strconv.Atoi(args[0]) // go-redis wrote it.
	state := in.state
	state.G.Global.RawSetString("KEYS", in.list(args[1:1+keys]))
	state.G.Global.RawSetString("ARGV", in.list(args[1+keys:]))
	state.Push(function)
	if err := state.PCall(0, 1, nil); err != nil {
		return replyError("ERR " + err.Error())
	}
	defer state.Pop(1)
	return fromLua(state.Get(-1))
}

func (in *interpreter) list(items []string) *lua.LTable {
	table := in.state.CreateTable(len(items), 0)
	for _, item := range items {
		table.Append(lua.LString(item))
	}
	return table
}

// redisCall is redis.call.
func (in *interpreter) redisCall(state *lua.LState) int {
	args := make([]string, state.GetTop())
	for i := range args {
		switch arg := state.Get(i + 1).(type) {
		case lua.LString:
			args[i] = string(arg)
		case lua.LNumber:
			args[i] = formatNumber(float64(arg))
		default:
			state.RaiseError("the arguments of redis.call must be strings or numbers, and one is %s", arg.Type())
		}
	}
	args[0] = strings.ToUpper(args[0])
	reply := in.call(args)
	if err, failed := reply.(replyError); failed {
		state.RaiseError("%s", err)
	}
	state.Push(in.toLua(reply))
	return 1
}

func formatNumber(n float64) string {
	if whole := int64(n); float64(whole) == n {
		return strconv.FormatInt(whole, 10)
	}
	return strconv.FormatFloat(n, 'g', 17, 64)
}

// toLua and fromLua follow Redis's rules for RESP2.
func (in *interpreter) toLua(reply any) lua.LValue {
	switch reply := reply.(type) {
	case int64:
		return lua.LNumber(reply)
	case string:
		return lua.LString(reply)
	case status:
		table := in.state.CreateTable(0, 1)
		table.RawSetString("ok", lua.LString(reply))
		return table
	case []any:
		table := in.state.CreateTable(len(reply), 0)
		for _, item := range reply {
			table.Append(in.toLua(item))
		}
		return table
	default:
		return lua.LFalse
	}
}

func fromLua(value lua.LValue) any {
	switch value := value.(type) {
	case lua.LNumber:
		return int64(value)
	case lua.LString:
		return string(value)
	case lua.LBool:
		if value {
			return int64(1)
		}
	case *lua.LTable:
		if text, ok := value.RawGetString("err").(lua.LString); ok {
			return replyError(text)
		}
		if text, ok := value.RawGetString("ok").(lua.LString); ok {
			return string(text)
		}
		items := make([]any, 0, value.Len())
		for i := 1; value.RawGetInt(i) != lua.LNil; i++ {
			items = append(items, fromLua(value.RawGetInt(i)))
		}
		return items
	}
	return nil
}
