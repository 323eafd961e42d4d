# shellcheck shell=bash
# The cases of scripts/plant-causes for Java, Go, Node and Python: a small HTTP server in each, under
# load, in which one function of the user's waits. JAVA, GO, NODE and PYTHON name other versions.
# shellcheck disable=SC2154,SC2317 # The variables are plant-causes', which calls the cases by name.

# serve COMMAND...: start a server on $port, and load it. Its pid is in $server.
serve() {
	start "$@"
	server=$!
	until (: <>"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do sleep 0.2; done
	start wrk -t1 -c4 -d30s "http://127.0.0.1:$port/"
}

# serve_with_jit COMMAND...: record a server from its start, and keep its last two seconds.
serve_with_jit() {
	serve "$waitreport" record -q --jit --last 2s -- timeout 4 "$@"
	wait "$server" || true
}

# It has no flags, and its methods are compiled by the time that it is recorded.
case_java_lock() {
	local java=${JAVA:-java}

	port=$(free_port)
	cat >Shop.java <<-'END'
		import com.sun.net.httpserver.*;
		import java.util.concurrent.*;
		import java.util.concurrent.locks.*;

		public class Shop {
		    static final ReentrantLock STOCK = new ReentrantLock();
		    static void askWarehouse(long ns) { LockSupport.parkNanos(ns); }
		    static void reserveItem(long ns) {
		        STOCK.lock();
		        try { askWarehouse(ns); } finally { STOCK.unlock(); }
		    }
		    public static void main(String[] words) throws Exception {
		        for (int i = 0; i < 20000; i++) reserveItem(1);
		        HttpServer server = HttpServer.create(new java.net.InetSocketAddress("127.0.0.1", Integer.parseInt(words[0])), 0);
		        server.setExecutor(Executors.newFixedThreadPool(8));
		        server.createContext("/", exchange -> {
		            reserveItem(20000000);
		            exchange.sendResponseHeaders(200, -1);
		            exchange.close();
		        });
		        server.start();
		    }
		}
	END
	"${java}c" Shop.java
	serve "$java" Shop "$port"
	sleep 1
	attach "$server"
	expect 'Shop.askWarehouse <- Shop.reserveItem' 'holding|held'
}

case_go_syscall() {
	port=$(free_port)
	cat >shop.go <<-'END'
		package main

		import ("net/http"; "os"; "syscall")

		//go:noinline
		func appendLedger() {
			pause := syscall.NsecToTimespec(2e7)
			syscall.Nanosleep(&pause, nil)
		}

		func main() {
			http.ListenAndServe("127.0.0.1:"+os.Args[1], http.HandlerFunc(func(http.ResponseWriter, *http.Request) { appendLedger() }))
		}
	END
	CGO_ENABLED=0 GOCACHE=$scratch/go "${GO:-go}" build -ldflags='-s -w' shop.go
	serve ./shop "$port"
	attach "$server"
	expect main.appendLedger
}

case_node_blocking_handler() {
	port=$(free_port)
	cat >shop.js <<-'END'
		const { execFileSync } = require("child_process");
		function renderInvoice() { execFileSync("sleep", ["0.05"]); }
		require("http").createServer((request, answer) => { renderInvoice(); answer.end(); }).listen(process.argv[2], "127.0.0.1");
	END
	serve_with_jit "${NODE:-node}" shop.js "$port"
	expect renderInvoice
}

case_python_blocking_handler() {
	local python=${PYTHON:-python3}

	if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 12))'; then
		echo "Skipped: it takes Python 3.12 or later; name one in PYTHON"
		return
	fi
	port=$(free_port)
	cat >shop.py <<-'END'
		import asyncio, sys, time

		def load_prices():
		    time.sleep(0.02)

		async def serve(reader, writer):
		    while await reader.read(4096):
		        load_prices()
		        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")

		async def main():
		    await (await asyncio.start_server(serve, "127.0.0.1", sys.argv[1])).serve_forever()

		asyncio.run(main())
	END
	serve_with_jit "$python" shop.py "$port"
	expect 'load_prices.*serve'
}
