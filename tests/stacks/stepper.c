/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * stepper PLUGIN: an x86-64 program that steps through itself, and writes its registers and stack
 * at each instruction to the file "steps". So prologues, epilogues, PLT stubs and lazy binding
 * are all seen. At the end it writes its mappings to "maps", and the address of a variable to
 * "lock".
 */
#include <alloca.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#include "step.h"

#define NOINLINE __attribute__((noinline))

enum {
	TRAP_FLAG = 0x100
};

static int output;
static const char *stack_top;
static volatile sig_atomic_t stepping;
static int (*call_back)(int (*function)(int), int argument);
static struct {
	char before[100000];
	int word;
} big_lock;

static void on_step(int signal, siginfo_t *info, void *context)
{
	static const int order[STEP_REGISTERS] = {
		REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
		REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
	};
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
	const char *sp = (const char *)registers[REG_RSP];
	struct step step = { .stack_size = (uint64_t)(stack_top - sp) };

	(void)signal;
	(void)info;
	registers[REG_EFL] =
		stepping ? registers[REG_EFL] | TRAP_FLAG : registers[REG_EFL] & ~TRAP_FLAG;
	for (size_t i = 0; i < STEP_REGISTERS; i++)
		step.registers[i] = (uint64_t)registers[order[i]];
	if (write(output, &step, sizeof(step)) < 0 || write(output, sp, step.stack_size) < 0)
		_exit(1);
}

static inline __attribute__((always_inline)) int inlined_parse(const char *digits)
{
	return (int)strtol(digits, NULL, 10) + 1; // The line of the call.
}

NOINLINE static int realigned(int size)
{
	_Alignas(64) char digits[64] = "12";
	char *copy = alloca((size_t)size);

	copy[0] = '3';
	copy[1] = '\0';
	__asm__ volatile("" : : "r"(digits), "r"(copy) : "memory");
	return inlined_parse(digits) + copy[0]; // The line of the inlining.
}

NOINLINE static int recurse(int depth)
{
	volatile int kept = depth;

	return (depth ? recurse(depth - 1) : call_back(realigned, 100 + kept)) + kept;
}

NOINLINE static void step_through(void)
{
	stepping = 1;
	__asm__ volatile("int3" : : : "memory");
	big_lock.word += recurse(5);
	stepping = 0;
}

static void on_signal(int signal)
{
	step_through();
	big_lock.word += signal;
}

/* Dumps end a little above the frames, before the environment. */
static void *in_thread(void *result)
{
	stack_top = (const char *)__builtin_frame_address(0) + 512;
	step_through();
	return result;
}

static int copy_maps(void)
{
	FILE *from = fopen("/proc/self/maps", "r"), *to = fopen("maps", "w");
	FILE *lock = fopen("lock", "w");

	if (!from || !to || !lock)
		return 1;
	for (int c; (c = getc(from)) != EOF;)
		putc(c, to);
	fprintf(lock, "%p", (void *)&big_lock.word);
	return fclose(from) | fclose(to) | fclose(lock);
}

int main(int argc, char **argv)
{
	void *plugin = argc == 2 ? dlopen(argv[1], RTLD_LAZY) : NULL;
	pthread_t thread;

	output = open("steps", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	if (!plugin || output < 0)
		return 1;
	call_back = (int (*)(int (*)(int), int))dlsym(plugin, "call_back");
	sigaction(SIGTRAP, &(struct sigaction){ .sa_sigaction = on_step, .sa_flags = SA_SIGINFO },
		  NULL);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal }, NULL);
	stack_top = (const char *)argv;
	step_through();
	raise(SIGUSR1);
	return pthread_create(&thread, NULL, in_thread, NULL) || pthread_join(thread, NULL) ||
	       copy_maps();
}
