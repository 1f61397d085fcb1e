package llvm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"
)

// IsForNVIDIA reports whether the module is device code for NVIDIA's GPUs.
func (m *Module) IsForNVIDIA() bool { return strings.HasPrefix(m.triple(), "nvptx") }

// MissingFromLibdevice returns a function of NVIDIA's maths library that the module calls and lacks, or "".
func (m *Module) MissingFromLibdevice() string {
	for _, f := range m.functions() {
		if strings.HasPrefix(f.name(), "__nv_") && f.is("IsDeclaration") && f.get("GetFirstUse").ok() {
			return f.name()
		}
	}
	return ""
}

// LinkLibdevice gives the module its own copy of each function of that library that it calls.
func (m *Module) LinkLibdevice(bitcode []byte) error {
	library, err := m.parse("libdevice", bitcode)
	if err != nil {
		return err
	}
	library.get("SetTarget", uintptr(cText(m.triple())))
	library.get("SetModuleDataLayout", m.layout.p)
	offered := map[string]bool{}
	for _, f := range library.list("GetFirstFunction", "GetNextFunction") {
		if !f.is("IsDeclaration") && f.count("GetLinkage") == externalLinkage {
			f.at("SetLinkage", linkOnceODR) // which the linker copies only if it is needed
			offered[f.name()] = true
		}
	}
	if uint32(m.module.get("LinkModules2", library.p).p) != 0 {
		return errors.New("libdevice cannot be linked with it")
	}
	for _, f := range m.functions() {
		if offered[f.name()] {
			f.at("SetLinkage", internalLinkage)
		}
	}
	return nil
}

// PTX optimises a module that [Module.IsForNVIDIA], and returns its assembly.
func (m *Module) PTX() ([]byte, error) {
	if !m.context.has("InitializeNVPTXTarget") {
		return nil, errors.New("this libLLVM was built without NVPTX")
	}
	for _, part := range []string{"TargetInfo", "Target", "TargetMC", "AsmPrinter"} {
		m.context.call("InitializeNVPTX" + part)
	}
	l := m.context.library
	var target, complaint, buffer uintptr
	l.call("GetTargetFromTriple", uintptr(cText(m.triple())),
		uintptr(unsafe.Pointer(&target)), uintptr(unsafe.Pointer(&complaint)))
	if target == 0 {
		return nil, errors.New(ref{l, complaint}.message())
	}
	const aggressive, assemblyFile = 3, 0
	gpu, features := m.gpu()
	machine := l.call("CreateTargetMachine", target, uintptr(cText(m.triple())),
		uintptr(cText(gpu)), uintptr(cText(features)), aggressive, 0, 0)
	defer machine.get("DisposeTargetMachine")
	options := l.call("CreatePassBuilderOptions")
	defer options.get("DisposePassBuilderOptions")
	m.module.get("StripModuleDebugInfo") // ptxas does not optimise code that has it
	if failure := m.module.get("RunPasses", uintptr(cText("default<O3>")), machine.p, options.p); failure.ok() {
		return nil, fmt.Errorf("optimising it: %s", failure.get("GetErrorMessage").cString())
	}
	machine.get("TargetMachineEmitToMemoryBuffer", m.module.p, assemblyFile,
		uintptr(unsafe.Pointer(&complaint)), uintptr(unsafe.Pointer(&buffer)))
	if buffer == 0 {
		return nil, fmt.Errorf("writing PTX: %s", ref{l, complaint}.message())
	}
	return takeBuffer(ref{l, buffer}), nil
}

// gpu returns the architecture that the module was compiled for, and its features.
func (m *Module) gpu() (name, features string) {
	functions := m.functions()
	if i := slices.IndexFunc(functions, func(f ref) bool { return f.setting("target-cpu") != "" }); i >= 0 {
		name, features = functions[i].setting("target-cpu"), functions[i].setting("target-features")
	}
	return cmp.Or(name, "sm_75"), features
}
