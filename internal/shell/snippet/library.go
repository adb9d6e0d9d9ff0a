package snippet

import (
	"path"
	"slices"
	"strings"
	"sync"
)

// action is what a function of a standard library does with its arguments. It returns the function's result.
type action func(e *evaluator, args arguments) value

// library has the known functions, by their last name or their last two. Node's suffix Sync is left off.
var library = sync.OnceValue(func() map[string]action {
	byName := map[string]action{}
	add := func(does action, names ...string) {
		for name := range strings.FieldsSeq(strings.Join(names, " ")) {
			byName[name] = does
		}
	}
	add(onFirst(Reads), "readFile createReadStream readTextFile file_get_contents readfile ReadFile os.Open",
		"File.read File.readlines File.foreach IO.read IO.readlines Bun.file YAML.load_file",
		"read_csv read_json dotenv_values load_dotenv")
	add(onFirst(Writes), "writeFile appendFile createWriteStream writeTextFile file_put_contents outputFile writeJson",
		"File.write IO.write Bun.write FileUtils.touch to_csv to_json os.truncate fs.truncate WriteFile os.Create")
	add(onFirst(Removes), "os.remove os.Remove unlink rmdir rm_f File.delete")
	add(onFirst(RemovesTree), "rmtree rm_rf rm_r remove_tree rimraf os.RemoveAll")
	add(onFirst(ChangesMode), "os.chmod os.Chmod fs.chmod")
	add(onFirst(Enters), "chdir Chdir")
	add(transfer(Copies), "shutil.copy shutil.copy2 copyfile copytree copyFile fs.cp FileUtils.cp FileUtils.cp_r")
	add(transfer(Moves), "shutil.move os.replace os.rename os.Rename fs.rename promises.rename File.rename",
		"Deno.rename FileUtils.mv ^rename")
	add(transfer(Links), "symlink os.link fs.link ln_s")
	add((*evaluator).remove, "rm Deno.remove")
	add((*evaluator).open, "^open io.open codecs.open gzip.open os.open fs.open promises.open File.open File.new fopen")
	add((*evaluator).openInput, "fileinput.input FileInput")
	add((*evaluator).connect, "connect Database Database.new")
	add((*evaluator).run, "system popen Popen subprocess.run subprocess.call check_call check_output getoutput",
		"getstatusoutput shell_exec passthru child_process.exec ^exec execFile spawn execa exec.Command capture2 capture3")
	add(request(""), "urlopen urlretrieve Request ^fetch requests.get httpx.get axios.get https.get http.get URI.open")
	add(request("POST "), "requests.post requests.put requests.patch requests.delete httpx.post axios.post")
	add(joined, "path.join File.join filepath.Join path.resolve ^join ^resolve Path PurePath Pathname.new")
	add(unchanged, "^str ^sorted ^list ^reversed ^String abspath realpath normpath normalize expanduser expandvars",
		"expand_path fspath glob iglob shlex.quote")
	add(changed(parentOf), "dirname filepath.Dir")
	add(changed(nameOf), "basename filepath.Base")
	add(changed(environmentVariable), "getenv Getenv environ.get ENV.fetch")
	add(changed(func(folder string) string { return folder + "/" + Some }), "os.walk")
	add(func(_ *evaluator, args arguments) value { return split(args.at(0)) }, "shlex.split")
	add(func(e *evaluator, _ arguments) value { return e.entries() }, "listdir readdir Dir.children Dir.entries")
	add(func(e *evaluator, args arguments) value { return joinPaths(args.at(0), e.entries()) }, "os.scandir")
	add(always("$HOME"), "Path.home os.homedir Dir.home")
	add(always("$PWD"), "getcwd Path.cwd process.cwd Dir.pwd")
	add(always("/tmp"), "gettempdir os.tmpdir")
	add(always("/tmp/temporary"), "mkdtemp mktemp NamedTemporaryFile TemporaryDirectory")
	add(module, "^require ^import ^__import__ import_module")
	add((*evaluator).unknownCode, "^eval runpy.run_path")
	add(func(*evaluator, arguments) value { return value{} }, // These change no file that they are given.
		"^print ^puts ^len ^repr ^isinstance ^exit ^die sys.exit log error warn info debug write writelines",
		"exists isfile isdir islink getsize getmtime stat access mkdir makedirs exist file_exists relpath splitext",
		"replace replaceAll sub search match findall compile startswith endswith startsWith endsWith includes",
		"index indexOf find count split get append add push insert format dumps stringify py_compile.compile")
	return byName
})

// actionOf returns what the function with a dotted name does, or nil.
// In the library, a name that starts with ^ is known only where nothing stands before it.
func actionOf(symbol string) action {
	symbol = strings.TrimSuffix(symbol, "Sync")
	lastDot := strings.LastIndexByte(symbol, '.')
	qualified := "^" + symbol
	if lastDot >= 0 {
		qualified = symbol[strings.LastIndexByte(symbol[:lastDot], '.')+1:]
	}
	if does := library()[qualified]; does != nil {
		return does
	}
	return library()[symbol[lastDot+1:]]
}

// call notes what a function does with its arguments, and returns its result.
func (e *evaluator) call(function value, args arguments) value {
	name := strings.TrimPrefix(function.symbol, "self.")
	if e.defined[name] != nil {
		e.callDefined(name, args)
		return value{}
	}
	if does := actionOf(name); does != nil {
		result := does(e, args)
		e.mention(result)
		return result
	}
	return e.method(value{}, name[strings.LastIndexByte(name, '.')+1:], args)
}

// method takes a call on a path or a text, which may itself be unknown.
func (e *evaluator) method(receiver value, name string, args arguments) value {
	switch name {
	case "write_text", "write_bytes", "touch":
		e.addEach(Writes, receiver)
	case "read_text", "read_bytes":
		e.addEach(Reads, receiver)
	case "open":
		if len(receiver.texts) == 0 { // of a module that is not known, such as Image.open
			return e.unknownCall(args)
		}
		e.addEach(kindOfMode(args.at(0, "mode")), receiver)
	case "unlink", "rmdir":
		e.addEach(Removes, receiver)
	case "chmod":
		e.addEach(ChangesMode, receiver)
	case "symlink_to", "hardlink_to":
		e.addTransfer(Links, args.at(0), receiver)
	case "rename", "replace":
		if len(args.values) == 1 && len(receiver.texts) > 0 {
			e.addTransfer(Moves, receiver, args.at(0))
		}
	case "resolve", "absolute", "expanduser", "as_posix", "toString", "strip", "trim", "sort":
		return receiver
	case "filter":
		return receiver.each(func(name string) string { return strings.TrimRight(name, "*") + Some })
	case "joinpath":
		return joined(e, arguments{values: append([]value{receiver}, args.values...)})
	case "glob":
		return joinPaths(receiver, args.at(0))
	case "rglob":
		return joinPaths(joinPaths(receiver, textValue("**")), args.at(0))
	case "iterdir":
		return joinPaths(receiver, e.entries())
	case "with_name":
		return joinPaths(receiver.each(parentOf), args.at(0))
	case "with_suffix":
		stem := receiver.each(func(name string) string { return strings.TrimSuffix(name, path.Ext(name)) })
		return concatenate(stem, args.at(0))
	case "format":
		return fill(receiver, "{}", args.values)
	case "split":
		return split(receiver)
	case "join":
		return joinList(receiver, args.at(0))
	default:
		return e.unknownCall(args)
	}
	return value{}
}

// unknownCall takes a function that is not known, and so may do anything to a path that it is given.
func (e *evaluator) unknownCall(args arguments) value {
	hasPath := func(v value) bool { return slices.ContainsFunc(v.texts, LooksLikePath) }
	e.Unknown = e.Unknown || slices.ContainsFunc(args.values, hasPath)
	for _, v := range args.named {
		e.Unknown = e.Unknown || hasPath(v)
	}
	return value{}
}

func (e *evaluator) unknownCode(arguments) value {
	e.Unknown = true
	return value{}
}

func onFirst(kind Kind) action {
	return func(e *evaluator, args arguments) value {
		if len(args.values) > 0 {
			e.addEach(kind, args.values[0])
		}
		return value{}
	}
}

// request returns the action of a function that asks a web server. It counts as the same request by HTTPie's command.
func request(method string) action {
	return func(e *evaluator, args arguments) value {
		for _, address := range args.at(0, "url").texts {
			if strings.HasPrefix(address, "http") {
				e.add(Effect{Kind: Runs, Target: "http " + method + shellWord(address)})
			}
		}
		return value{}
	}
}

func transfer(kind Kind) action {
	return func(e *evaluator, args arguments) value {
		e.addTransfer(kind, args.at(0, "src"), args.at(1, "dst"))
		return value{}
	}
}

func changed(change func(string) string) action {
	return func(_ *evaluator, args arguments) value { return args.at(0).each(change) }
}

func always(text string) action {
	return func(*evaluator, arguments) value { return textValue(text) }
}

func unchanged(_ *evaluator, args arguments) value { return args.at(0) }

func module(e *evaluator, args arguments) value {
	e.noteModule(args.at(0).first())
	name := strings.TrimPrefix(args.at(0).first(), "node:")
	return value{symbol: strings.TrimSuffix(name, "/promises")}
}

func joined(_ *evaluator, args arguments) value {
	if len(args.values) == 0 {
		return textValue(".")
	}
	result := args.values[0]
	for _, part := range args.values[1:] {
		result = joinPaths(result, part)
	}
	return result
}

// joinList takes Python's "/".join(list) and JavaScript's list.join("/").
func joinList(list, separator value) value {
	if separator.isList {
		list, separator = separator, list
	}
	if !list.isList || len(separator.first()) > 1 {
		return value{}
	}
	result := textValue(strings.Join(list.texts, separator.first()))
	if len(result.first()) > maxTextLength {
		return value{}
	}
	return result
}

func split(v value) value {
	words := strings.Fields(v.first())
	return value{texts: words[:min(len(words), maxTexts)], isList: len(words) > 0}
}

// entries returns the names that a loop over a folder works on.
func (e *evaluator) entries() value {
	if e.filters {
		return textValue(Some)
	}
	return textValue("*")
}

func (e *evaluator) remove(args arguments) value {
	if args.at(1).symbol == recursiveOption {
		return onFirst(RemovesTree)(e, args)
	}
	return onFirst(Removes)(e, args)
}

func (e *evaluator) open(args arguments) value {
	file, mode := args.at(0, "file"), args.at(1, "mode")
	if e.language == Perl && len(file.texts) == 0 && len(args.values) > 1 { // The handle comes first.
		file = args.at(len(args.values) - 1).each(func(name string) string { return strings.TrimLeft(name, "+<> ") })
		if strings.HasPrefix(strings.TrimPrefix(mode.first(), "+"), ">") || strings.HasPrefix(mode.first(), "+<") {
			mode = textValue("w")
		} else {
			mode = textValue("r")
		}
	}
	if len(args.values) > 1 && len(mode.texts) == 0 { // It may be opened for writing.
		e.Unknown = true
	}
	e.addEach(kindOfMode(mode), file)
	return value{}
}

func kindOfMode(mode value) Kind {
	letters, _, _ := strings.Cut(mode.first(), ":")
	if len(letters) <= 3 && strings.ContainsAny(letters, "wax+") {
		return Writes
	}
	return Reads
}

func (e *evaluator) openInput(args arguments) value {
	kind := Reads
	if args.at(1, "inplace").symbol == "True" {
		kind = Writes
	}
	e.addEach(kind, args.at(0, "files"))
	return value{}
}

// connect takes a database that is a file, which all the SQL of the code reads or writes.
func (e *evaluator) connect(args arguments) value {
	for _, address := range args.at(0).texts {
		file, _, _ := strings.Cut(strings.TrimPrefix(address, "file:"), "?")
		if file == "" || strings.Contains(file, "://") || strings.HasPrefix(file, ":") || strings.Contains(file, "=") {
			continue // a server, or memory
		}
		if e.writesSQL == nil {
			e.writesSQL = new(IsWritingSQL(e.code))
		}
		kind := Reads
		if *e.writesSQL {
			kind = Writes
		}
		e.add(Effect{Kind: kind, Target: file})
	}
	return value{}
}

// run takes a command that is given as a text, as a list of words, or as a program and its arguments.
func (e *evaluator) run(args arguments) value {
	command, folder := args.at(0, "args"), args.at(-1, "cwd", "chdir")
	if len(args.values) == 0 && len(command.texts) == 0 {
		return value{}
	}
	for _, more := range args.values[min(1, len(args.values)):] {
		switch {
		case more.symbol == cwdOption:
			folder = more
		case len(more.texts) > 0 && (more.isList || e.language != Python):
			command = concatenate(listOf([]value{command}), more)
		}
	}
	if command.isList {
		command = commandLine(command)
	}
	if len(folder.texts) > 0 {
		command = concatenate(textValue("cd "+shellWord(folder.first())+" && "), command)
	}
	e.addEach(Runs, command)
	return value{}
}

func commandLine(words value) value { return textValue(strings.Join(words.each(shellWord).texts, " ")) }

// shellWord quotes a word for the shell, but leaves the variables in it to be filled in.
func shellWord(text string) string {
	if text != "" && !strings.ContainsAny(text, " \t\n'\"`\\;&|<>(){}#") {
		return text
	}
	return `"` + shellEscapes.Replace(text) + `"`
}

var shellEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`")
