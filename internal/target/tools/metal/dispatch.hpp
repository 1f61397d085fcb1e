// Runs a kernel on the bytes of standard input, and prints them. It follows the kernel, and needs
// GROUPS and SIZE (three numbers each), BYTES, and CALL, the call of the kernel.
#include <stdio.h>
#include <ucontext.h>

namespace dispatch {

alignas(64) static char memory[BYTES + 1];
static const uint3 groups(GROUPS), size(SIZE);
static uint3 group, local;
static uint index;

// Each invocation of a workgroup is a coroutine that gives way at a barrier.
struct Invocation {
  ucontext_t context;
  bool done;
  char stack[256 << 10];
};
static Invocation invocations[1024];
static ucontext_t scheduler;

// A buffer is whatever the parameter that takes it says.
struct Buffer {
  size_t offset;
  template <class T> operator T&() const { return *(T*)(memory + offset); }
};

static void invoke() {
  CALL;
  invocations[index].done = true;
}

static void runGroup() {
  uint count = size.x * size.y * size.z;
  for (index = 0; index < count; index++) {
    Invocation& next = invocations[index];
    getcontext(&next.context);
    next.context.uc_stack.ss_sp = next.stack;
    next.context.uc_stack.ss_size = sizeof next.stack;
    next.context.uc_link = &scheduler;
    next.done = false;
    makecontext(&next.context, invoke, 0);
  }
  for (bool waiting = true; waiting;) {
    waiting = false;
    for (index = 0; index < count; index++) {
      local = uint3(index % size.x, index / size.x % size.y, index / size.x / size.y);
      if (!invocations[index].done) swapcontext(&scheduler, &invocations[index].context);
      waiting |= !invocations[index].done;
    }
  }
}

}  // namespace dispatch

void metal::threadgroup_barrier(mem_flags) {
  swapcontext(&dispatch::invocations[dispatch::index].context, &dispatch::scheduler);
}

int main() {
  using namespace dispatch;
  if (fread(memory, 1, BYTES, stdin) != BYTES) return 1;
  for (group.z = 0; group.z < groups.z; group.z++)
    for (group.y = 0; group.y < groups.y; group.y++)
      for (group.x = 0; group.x < groups.x; group.x++) runGroup();
  return fwrite(memory, 1, BYTES, stdout) != BYTES;
}
