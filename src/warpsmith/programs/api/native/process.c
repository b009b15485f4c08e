// The start and the end of a program, and what an executable would get from the C library's static part.

int __cxa_atexit(void (*function)(void *), void *argument, void *library);
int __cxa_at_quick_exit(void (*function)(void), void *library);
int __register_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void), void *library);

int atexit(void (*function)(void)) { return __cxa_atexit((void (*)(void *))function, NULL, NULL); }
int at_quick_exit(void (*function)(void)) { return __cxa_at_quick_exit(function, NULL); }
int pthread_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
  return __register_atfork(before, in_parent, in_child, NULL);
}

static pid_t owner;
static int (*finish)(int status);

/// Calls `finish`, once and not in a child, and gives the status that the process should end with.
static int finished(int status) {
  if (getpid() != owner) return status;
  int (*function)(int) = __atomic_exchange_n(&finish, NULL, __ATOMIC_SEQ_CST);
  if (!function) return status;
  fflush(NULL);
  signal(SIGPIPE, SIG_IGN);  // The pipes that break from here on are ours.
  return function(status);
}

static void conclude(int status, void *unused) {
  const int final_status = finished(status);
  if (final_status == status) return;
  fflush(NULL);
  _exit(final_status);
}

static cudaError_t refuse(void) { return __ws_note(cudaErrorInitializationError); }

/// The device is the parent's, as it is under CUDA once the runtime has started.
static void disown_device(void) {
#undef ENTRY
#define ENTRY(name) __ws_target_##name = refuse;
  ENTRIES
}

/// Has a function called, after the handlers that the program will register, to give the final exit status.
void __ws_finish_with(int (*function)(int status)) {
  owner = getpid();
  finish = function;
  if (!function) return;
  on_exit(conclude, NULL);
  pthread_atfork(NULL, NULL, disown_device);
}

// A crash and _exit skip the exit handlers, but a tool's report matters most just then. The program may have been
// stopped inside a lock that the report needs, so an alarm ends the attempt.
enum { SECONDS_TO_REPORT = 30 };
static int finishes_sudden_ends, fatal_signal;

static void die(int unused) {
  signal(fatal_signal, SIG_DFL);
  raise(fatal_signal);
}

static int finished_suddenly(int status, int signal_if_stuck) {
  if (!finishes_sudden_ends || getpid() != owner) return status;
  fatal_signal = signal_if_stuck;
  signal(SIGALRM, die);
  alarm(SECONDS_TO_REPORT);
  return finished(status);
}

static void crash(int number) {
  finished_suddenly(128 + number, number);
  raise(number);
}

void __ws_finish_sudden_ends(void) {
  const int crashes[] = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
  const struct sigaction once = {.sa_handler = crash, .sa_flags = SA_RESETHAND | SA_NODEFER};
  for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++) sigaction(crashes[i], &once, NULL);
  finishes_sudden_ends = 1;
}

void __ws_before_exit(void);

// The linker sends the program's calls of these functions here.
_Noreturn void __wrap_exit(int status) {
  if (getpid() == owner) __ws_before_exit();
  exit(status);
}
_Noreturn void __wrap__exit(int status) { _exit(finished_suddenly(status, SIGALRM)); }
_Noreturn void __wrap__Exit(int status) { __wrap__exit(status); }
_Noreturn void __wrap_quick_exit(int status) { quick_exit(finished_suddenly(status, SIGALRM)); }

// A new process has a heap of zeros, and programs count on that unawares. This one has been used.
enum { ALWAYS_FRESH_BYTES = 32 << 20 };
static void *cleared(void *memory, size_t bytes) {
  return memory && bytes <= ALWAYS_FRESH_BYTES ? memset(memory, 0, bytes) : memory;
}
void *__wrap_malloc(size_t bytes) { return calloc(bytes, 1); }
void *__wrap_aligned_alloc(size_t alignment, size_t bytes) { return cleared(aligned_alloc(alignment, bytes), bytes); }
int __wrap_posix_memalign(void **memory, size_t alignment, size_t bytes) {
  const int error = posix_memalign(memory, alignment, bytes);
  if (!error) cleared(*memory, bytes);
  return error;
}

_Noreturn void __ws_start(int (*main)(int, char **, char **), int count, char **arguments) {
  program_invocation_name = arguments[0];
  program_invocation_short_name = basename(arguments[0]);
  __wrap_exit(main(count, arguments, environ));
}
