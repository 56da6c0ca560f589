# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2034
#
# The programs of native/real_programs.sh. Each function calls its compare with a command that
# computes for some tenths of a second, and always prints the same.

QUICK_PROGRAMS=(python_with_timers_and_threads perl_with_forks node_with_a_worker rust_overflowing_its_stack
	address_sanitizer strace_following_children xz_with_threads bash_with_traps gcc_compiling sqlite_sorting)

OTHER_PROGRAMS=(java_with_faults mono_with_threads go_with_goroutines haskell_shellcheck erlang_with_processes
	php_with_a_time_limit tcl_with_events ruby_with_fibers luajit_with_coroutines
	boehm_collector guile_collecting sbcl_with_threads
	bubblewrap_sandbox seccomp_that_kills man_in_its_sandbox proot_sandbox fakeroot_and_faketime
	qemu_user valgrind_memcheck gdb_with_breakpoints thread_sanitizer gperftools_profiler jemalloc_with_threads
	boost_fibers python_greenlets perl_coro ripgrep_with_threads git_packing static_busybox musl_with_threads
	glibc_with_libpthread_apart)

write_numbers() {
	seq "$1" | mawk '{ print $1 * 7919 % 100003, $1 }' >numbers
}

# build_spinner COMPILER [OPTION]...: ./spinner THREADS ROUNDS allocates and computes in threads.
build_spinner() {
	"$@" -O1 -g -pthread "$TOP/selftests/brtype/workloads/spinner.c" -o spinner
}

# Language runtimes

python_with_timers_and_threads() {
	compare /usr/bin/python3 -X faulthandler -c '
import concurrent.futures, signal, subprocess
rings = []
signal.signal(signal.SIGVTALRM, lambda *_: rings.append(1))
for ring in range(10):
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.005)
    while len(rings) == ring:
        pass
with concurrent.futures.ThreadPoolExecutor(3) as pool:
    print(len(rings), list(pool.map(lambda n: sum(i * i % n for i in range(600000)), range(2, 8))))
print(subprocess.check_output(["echo", "child"]))'
}

perl_with_forks() {
	STATUS=3 compare perl -e '
		for my $child (1 .. 3) {
			fork or do { my %h; $h{$_ % 1000} .= $child for 1 .. 800000; exit length($h{7}) % 7 };
			wait;
			print $? >> 8, "\n";
		}
		exit 3'
}

# V8 catches WebAssembly's accesses out of bounds as faults.
node_with_a_worker() {
	CANNOT_RUN_IN=little-memory compare node -e '
		const { Worker } = require("worker_threads");
		const code = [0, 97, 115, 109, 1, 0, 0, 0, 1, 6, 1, 96, 1, 127, 1, 127, 3, 2, 1, 0, 5, 3, 1, 0, 1,
			7, 5, 1, 1, 102, 0, 0, 10, 9, 1, 7, 0, 32, 0, 40, 2, 0, 11];
		const load = new WebAssembly.Instance(new WebAssembly.Module(new Uint8Array(code))).exports.f;
		let traps = 0;
		for (let i = 0; i < 5000; i++)
			try { load(i * 64); } catch { traps++; }
		new Worker(`let s = 0; for (let i = 0; i < 5e5; i++) s += JSON.stringify([i]).length; console.log(${traps}, s)`,
			{ eval: true });'
}

# Its handler finds the overflow on a small signal stack, and aborts.
rust_overflowing_its_stack() {
	cat >deep.rs <<-'END'
		fn deep(n: u64) -> u64 { if n == 1 { 0 } else { deep(n + 2) + 1 } }
		fn main() {
		    println!("{}", (0..8_000_000u64).filter(|n| n % 7 == 3).count());
		    std::thread::spawn(|| deep(2)).join().unwrap();
		}
	END
	rustc deep.rs
	ulimit -c 0
	compare /usr/bin/python3 -c 'import subprocess
ran = subprocess.run("./deep", stderr=subprocess.PIPE)
print(ran.returncode, b"has overflowed its stack" in ran.stderr)'
}

java_with_faults() {
	cat >Faults.java <<-'END'
		public class Faults {
		    static int depth(int n) { return depth(n + 1) + 1; }
		    public static void main(String[] arguments) {
		        System.out.println(java.util.stream.IntStream.range(0, 5000000).parallel().map(i -> {
		            try { return (i % 5000 == 0 ? null : "" + i).length(); } catch (NullPointerException e) { return 0; }
		        }).sum());
		        try { depth(0); } catch (StackOverflowError e) { System.out.println("overflow"); }
		    }
		}
	END
	javac Faults.java
	CANNOT_RUN_IN=little-memory compare java -XX:-UsePerfData Faults
}

mono_with_threads() {
	cat >sums.cs <<-'END'
		using System;
		using System.Linq;
		class Sums {
		    static int Length(int i) {
		        try { return (i % 5000 == 0 ? null : i.ToString()).Length; } catch (NullReferenceException) { return 0; }
		    }
		    static void Main() { Console.WriteLine(Enumerable.Range(0, 1500000).AsParallel().Sum(Length)); }
		}
	END
	mcs sums.cs
	CANNOT_RUN_IN='little-memory no-signals' compare mono sums.exe
}

go_with_goroutines() {
	write_numbers 300000
	CANNOT_RUN_IN=little-memory compare sh -c 'fzf --filter 1234 <numbers | sort | cksum; fzf --filter 99 <numbers | wc -l'
}

haskell_shellcheck() {
	echo 'echo $1' | cat "$TOP"/selftests/brtype/{suite.sh,harness/ktap.sh} - >script.sh
	STATUS=1 CANNOT_RUN_IN=no-signals compare shellcheck --norc script.sh
}

erlang_with_processes() {
	CANNOT_RUN_IN=little-memory compare erl -noshell -eval '
		Parent = self(),
		Children = [spawn(fun() -> Parent ! {self(), lists:sum(lists:seq(1, N * 20000))} end) || N <- lists:seq(1, 20)],
		io:format("~p~n", [[receive {Child, Sum} -> Sum end || Child <- Children]]),
		halt().'
}

# The limit is kept by a timer's signal.
php_with_a_time_limit() {
	STATUS=255 compare php -n -r 'set_time_limit(1); echo "started\n"; for ($i = 0;; $i++) $h = md5("$i");'
}

tcl_with_events() {
	echo 'proc step n { for {set i 0} {$i < 40000} {incr i} { incr ::sum [expr {$i % $n}] }
		if {$n == 50} { set ::done 1 } else { after 1 step [incr n] } }
		after 0 step 1; vwait done; puts $sum' >steps.tcl
	compare tclsh steps.tcl
}

bash_with_traps() {
	compare bash -c 'trap "((++caught))" USR1
		for ((i = 0; i < 60000; i++)); do ((i % 3000)) || kill -USR1 $$; ((sum += i % 7)); done
		echo "$caught $sum $(echo piped | tr a-z A-Z)"'
}

# Collectors that stop threads with signals

boehm_collector() {
	printf "#%s\n" "include <stdlib.h>" "include <gc.h>" "define malloc GC_malloc" "define free (void)" >collected.h
	build_spinner gcc -DGC_THREADS -include collected.h -Wl,--no-as-needed -lgc
	compare ./spinner 4 2500
}

# With threads, Guile 3.0.8 now and then hangs by itself.
guile_collecting() {
	CANNOT_RUN_IN=few-resources compare guile --no-auto-compile -c \
		'(display (map (lambda (n) (apply + (map (lambda (i) (length (iota n))) (iota 3000)))) (iota 12 200)))'
}

sbcl_with_threads() {
	echo '(setf (sb-ext:bytes-consed-between-gcs) 1000000)
		(defun work () (loop repeat 20000 sum (length (make-list 500))))
		(print (mapcar (function sb-thread:join-thread) (loop repeat 3 collect (sb-thread:make-thread (function work)))))' >work.lisp
	CANNOT_RUN_IN=little-memory compare sbcl --script work.lisp
}

# Coroutines, which move between small stacks

ruby_with_fibers() {
	CANNOT_RUN_IN='little-memory no-signals' compare ruby -e '
		fibers = (1..200).map { |n| Fiber.new { loop { Fiber.yield((1..50).sum { |i| i * n % 7 }) } } }
		puts Thread.new { (1..300000).count(&:odd?) }.value, (1..300).sum { fibers.sum(&:resume) }'
}

luajit_with_coroutines() {
	compare luajit -e 'local sum, next = 0, coroutine.wrap(function() for i = 1, 1e9 do coroutine.yield(#tostring(i)) end end)
		for _ = 1, 2e6 do sum = sum + next() end
		print(sum)'
}

boost_fibers() {
	cat >fibers.cc <<-'END'
		#include <boost/context/fiber.hpp>
		#include <boost/context/protected_fixedsize_stack.hpp>
		#include <cstdio>
		#include <vector>
		using namespace boost::context;
		int main()
		{
			std::vector<fiber> fibers;
			unsigned long sum = 0;
			for (unsigned n = 1; n <= 50; n++)
				fibers.emplace_back(std::allocator_arg, protected_fixedsize_stack(4096), [&, n](fiber &&back) {
					for (unsigned i = 0; i < 200000; i++, back = std::move(back).resume())
						sum += i % n;
					return std::move(back);
				});
			while (fibers[0])
				for (auto &one : fibers)
					one = std::move(one).resume();
			printf("%lu\n", sum);
		}
	END
	g++ -O2 fibers.cc -o fibers -Wl,-z,now -lboost_context
	compare ./fibers
}

python_greenlets() {
	compare /usr/bin/python3 -c '
from greenlet import getcurrent, greenlet
def count(n):
    while True:
        n = getcurrent().parent.switch(n * 3 % 1001)
all = [greenlet(count) for _ in range(100)]
print(sum(all[i % 100].switch(i) for i in range(400000)))'
}

perl_coro() {
	compare perl -MCoro -e 'my $sum;
		$_->join for map { my $n = $_; async { for (1 .. 20000) { $sum += $_ % $n; cede } } } 1 .. 50;
		print "$sum\n"'
}

# Sandboxes

bubblewrap_sandbox() {
	bwrap --unshare-all --ro-bind / / true || skip "no namespace can be made here"
	build_spinner gcc
	CANNOT_RUN_IN='docker docker-20.10' compare bwrap --unshare-all --die-with-parent --ro-bind / / --proc /proc \
		--dev /dev ./spinner 2 3000
}

# Any call but the few that the program needs from then on kills it.
seccomp_that_kills() {
	compare /usr/bin/python3 -c '
import os, seccomp
rules = seccomp.SyscallFilter(seccomp.KILL_PROCESS)
for call in "write", "exit_group", "mmap", "munmap", "brk":
    rules.add_rule(seccomp.ALLOW, call)
rules.load()
os.write(1, b"%d\n" % sum(i % 7 for i in range(6000000)))
os._exit(0)'
}

# man runs each of groff's programs under a filter.
man_in_its_sandbox() {
	write_numbers 60000
	{ echo .TH NUMBERS 1; cat numbers; } >numbers.1
	compare man -l numbers.1
}

# What it traces cannot be sampled, so another program follows.
proot_sandbox() {
	write_numbers 20000
	compare sh -c 'proot -0 sh -c "id -u; dd if=numbers bs=100 status=none | sort -n | cksum"
		exec mawk "BEGIN { while (i++ < 3e6) sum += i % 7; print sum }"'
}

# Both are libraries that are preloaded too.
fakeroot_and_faketime() {
	compare fakeroot faketime -f '2001-02-03 04:05:06' perl -e '
		my $sum; $sum += $_ % 7 for 1 .. 6000000; print "$< $sum ", scalar gmtime, "\n"'
}

# Emulators, debuggers and other tools that take a process over

qemu_user() {
	build_spinner gcc
	CANNOT_RUN_IN=little-memory compare "qemu-$(uname -m)" ./spinner 2 500
}

valgrind_memcheck() {
	build_spinner gcc
	compare valgrind -q --vgdb=no --error-exitcode=9 ./spinner 2 20
}

gdb_with_breakpoints() {
	build_spinner gcc
	CANNOT_RUN_IN=little-memory compare sh -c 'gdb -q -nx -batch -ex "set disable-randomization off" -ex "break churn" \
		-ex "ignore 1 200" -ex run -ex "print round" -ex delete -ex continue --args ./spinner 1 1000 2>&1 |
		grep -Eo "[$]1 = [0-9]+|sum [0-9]+|exited normally|ptrace.*"'
}

strace_following_children() {
	compare sh -c 'strace -f -o trace sh -c "dd if=/dev/zero bs=500 count=1500 status=none | cksum; exit 5"
		echo $?; grep -c "+++ exited" trace; exec mawk "BEGIN { while (i++ < 3e6) sum += i % 7; print sum }"'
}

# At the end, its leak checker stops the threads with ptrace.
address_sanitizer() {
	build_spinner gcc -fsanitize=address
	CANNOT_RUN_IN=little-memory compare ./spinner 2 500
}

thread_sanitizer() {
	build_spinner clang-19 -fsanitize=thread
	CANNOT_RUN_IN='little-memory docker docker-20.10' compare setarch -R ./spinner 2 600
}

gperftools_profiler() {
	build_spinner gcc
	compare sh -c 'CPUPROFILE=profile LD_PRELOAD=$LD_PRELOAD:libtcmalloc_and_profiler.so.4 ./spinner 2 10000 2>&1 |
		sed -E "s,= [1-9][0-9]*/.*,= some,"'
}

jemalloc_with_threads() {
	build_spinner gcc
	LD_PRELOAD=libjemalloc.so.2 compare ./spinner 4 2000
}

# Everyday programs

xz_with_threads() {
	write_numbers 250000
	compare sh -c 'xz -T3 -1 --block-size=200000 <numbers | cksum'
}

gcc_compiling() {
	compare gcc -O2 -S -D_GNU_SOURCE -I"$TOP" "$TOP/lib/softfloat.c" -o -
}

sqlite_sorting() {
	compare sqlite3 :memory: 'pragma threads = 2; with recursive n(i) as (select 1 union all select i + 1 from n limit 600000)
		select sum(x) from (select i * 7919 % 100003 as x from n order by x limit 1000 offset 5000)'
}

ripgrep_with_threads() {
	write_numbers 1500000
	split -n l/8 numbers part
	compare sh -c 'rg -j4 -c "(\d)\d{2}7 \d*[13]\b" part* --replace "\$1" | sort'
}

git_packing() {
	write_numbers 150000
	compare sh -c 'rm -rf .git; git init -q -b main && git add numbers && git write-tree && git gc -q && git fsck 2>&1'
}

static_busybox() {
	compare busybox awk 'BEGIN { while (i++ < 600000) sum += i % 7; print sum }'
}

# The second program uses locks only if libpthread is loaded, and finds that out as gnulib did.
glibc_with_libpthread_apart() {
	local lib old

	use_toolchain glibc-2.31 bullseye libc6 libc6-dev
	lib=$TOOLCHAIN/lib/$(gcc -dumpmachine)
	old=(gcc -B"$TOOLCHAIN/usr${lib#"$TOOLCHAIN"}" -nodefaultlibs "$lib/libc.so.6"
		"-Wl,--no-as-needed,--dynamic-linker=$lib/ld-2.31.so,-rpath,$lib,--disable-new-dtags"
		-u __libc_csu_init -u __libc_csu_fini -l:libc_nonshared.a)
	build_spinner "${old[@]}" "$lib/libpthread.so.0"
	"${old[@]}" -o probe -x c - <<-'END'
		__attribute__((weak)) int pthread_cancel(long), pthread_once(int *, void (*)(void));
		static void begin(void) {}
		int main(void) { return pthread_cancel ? pthread_once(&(int){ 0 }, begin) : 0; }
	END
	compare sh -c './probe && exec ./spinner 2 3000'
}

musl_with_threads() {
	build_spinner musl-gcc
	compare ./spinner 2 1000
}
