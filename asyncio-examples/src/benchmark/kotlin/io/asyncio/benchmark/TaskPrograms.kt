// The programs of TaskPrograms.java, as Kotlin coroutines that are dispatched on one Netty NIO loop.
@file:JvmName("KotlinTaskPrograms")

package io.asyncio.benchmark

import io.asyncio.benchmark.Stopwatch.Tally
import io.netty.channel.MultiThreadIoEventLoopGroup
import io.netty.channel.nio.NioIoHandler
import java.io.IOException
import java.util.concurrent.CompletableFuture
import java.util.concurrent.TimeUnit
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.TimeoutCancellationException
import kotlinx.coroutines.asCoroutineDispatcher
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.channels.Channel
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.future.await
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.selects.select
import kotlinx.coroutines.supervisorScope
import kotlinx.coroutines.sync.Mutex
import kotlinx.coroutines.sync.withLock
import kotlinx.coroutines.withContext
import kotlinx.coroutines.withTimeout
import kotlinx.coroutines.yield

private const val HOUR = 3_600_000L

private val loop = MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory()).next()

fun main() {
    val dispatcher = loop.asCoroutineDispatcher()
    val stopwatch = Stopwatch()
    fun add(name: String, program: suspend (Int, Tally) -> Unit) =
        stopwatch.add(name, 1000) { n, tally -> runBlocking(dispatcher) { program(n, tally) } }
    add("`sleep(0)` among 100 tasks", ::switches)
    add("a round trip through two queues", ::roundTrips)
    add("an item through a queue of 64", ::queueItems)
    add("spawn, 1,000 to a group", ::groupSpawns)
    add("spawn one and await it", ::singleSpawns)
    add("gather 10 that yield once", ::gathers)
    add("a lock that 10 tasks hold across a yield", ::locks)
    add("a timeout that does not fire", ::quietTimeouts)
    add("a timeout that fires", ::firedTimeouts)
    add("spawn, sleep, cancel", ::cancellations)
    add("await a task that throws", ::failures)
    add("a chain of `callSoon`", ::callbacks)
    add("`toThread`, one at a time", ::threadCalls)
    add("`toThread` from 100 tasks") { n, tally -> inTasks(100) { threadCalls(n / 100, tally) } }
    add("await a completed `CompletableFuture`", ::completedFutures)
    add("await a pending `CompletableFuture`", ::pendingFutures)
    add("await a pending future that fails", ::failedFutures)
    add("an item through an `AsyncSequence`", ::sequenceItems)
    add("`Select` over two queues", ::selects)
    try {
        stopwatch.serve()
    } finally {
        loop.shutdownGracefully(0, 1, TimeUnit.SECONDS)
    }
}

private suspend inline fun inTasks(tasks: Int, crossinline work: suspend () -> Unit) = coroutineScope {
    repeat(tasks) { launch { work() } }
}

private suspend fun switches(n: Int, tally: Tally) = inTasks(100) {
    repeat(n / 100) {
        yield()
        tally.count()
    }
}

private suspend fun roundTrips(n: Int, tally: Tally) = coroutineScope {
    val there = Channel<Int>(Channel.UNLIMITED)
    val back = Channel<Int>(Channel.UNLIMITED)
    launch { repeat(n) { back.send(there.receive()) } }
    repeat(n) { i ->
        there.send(i)
        tally.countIf(back.receive() == i)
    }
}

private suspend fun queueItems(n: Int, tally: Tally) = coroutineScope {
    val queue = Channel<Int>(64)
    launch { repeat(n) { i -> queue.send(i) } }
    repeat(n) { i -> tally.countIf(queue.receive() == i) }
}

private suspend fun groupSpawns(n: Int, tally: Tally) = repeat(n / 1000) { inTasks(1000) { tally.count() } }

private suspend fun singleSpawns(n: Int, tally: Tally) = coroutineScope {
    repeat(n) { i -> tally.countIf(async { i }.await() == i) }
}

private suspend fun gathers(n: Int, tally: Tally) = coroutineScope {
    val expected = List(10) { it }
    repeat(n) {
        val parts = expected.map { value ->
            async {
                yield()
                value
            }
        }
        tally.countIf(parts.awaitAll() == expected)
    }
}

private suspend fun locks(n: Int, tally: Tally) {
    val lock = Mutex()
    var holders = 0
    inTasks(10) {
        repeat(n / 10) {
            lock.withLock {
                holders++
                yield()
                tally.countIf(--holders == 0)
            }
        }
    }
}

private suspend fun quietTimeouts(n: Int, tally: Tally) = repeat(n) { withTimeout(HOUR) { tally.count() } }

private suspend fun firedTimeouts(n: Int, tally: Tally) = inTasks(1000) {
    repeat(n / 1000) {
        try {
            withTimeout(1) { delay(HOUR) }
        } catch (_: TimeoutCancellationException) {
            tally.count()
        }
    }
}

private suspend fun cancellations(n: Int, tally: Tally) = coroutineScope {
    repeat(n) {
        val task = launch { delay(HOUR) }
        yield()
        task.cancelAndJoin()
        tally.countIf(task.isCancelled)
    }
}

private suspend fun failures(n: Int, tally: Tally) = supervisorScope {
    repeat(n) {
        try {
            async<Unit> { throw IOException("expected") }.await()
        } catch (_: IOException) {
            tally.count()
        }
    }
}

/** Coroutines have no callbacks, so a Kotlin program would hand these to the loop. */
private suspend fun callbacks(n: Int, tally: Tally) {
    val end = CompletableDeferred<Unit>()
    loop.execute(object : Runnable {
        private var left = n

        override fun run() {
            tally.count()
            if (--left > 0) loop.execute(this) else end.complete(Unit)
        }
    })
    end.await()
}

private suspend fun threadCalls(n: Int, tally: Tally) =
    repeat(n) { i -> tally.countIf(withContext(Dispatchers.IO) { i } == i) }

private suspend fun completedFutures(n: Int, tally: Tally) =
    repeat(n) { i -> tally.countIf(CompletableFuture.completedFuture(i).await() == i) }

private suspend fun pendingFutures(n: Int, tally: Tally) = repeat(n) { i ->
    val future = CompletableFuture<Int>()
    loop.execute { future.complete(i) }
    tally.countIf(future.await() == i)
}

private suspend fun failedFutures(n: Int, tally: Tally) = repeat(n) {
    val future = CompletableDeferred<Int>()
    loop.execute { future.completeExceptionally(IOException("expected")) }
    try {
        future.await()
    } catch (expected: IOException) {
        tally.count()
    }
}

private suspend fun sequenceItems(n: Int, tally: Tally) {
    var next = 0
    flow { repeat(n) { i -> emit(i) } }.collect { number -> tally.countIf(number == next++) }
}

private suspend fun selects(n: Int, tally: Tally) = coroutineScope {
    val even = Channel<Int>(1)
    val odd = Channel<Int>(1)
    launch { repeat(n) { i -> (if (i % 2 == 0) even else odd).send(i) } }
    repeat(n) {
        val right = select {
            even.onReceive { item -> item % 2 == 0 }
            odd.onReceive { item -> item % 2 == 1 }
        }
        tally.countIf(right)
    }
}
