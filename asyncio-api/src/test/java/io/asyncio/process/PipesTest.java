package io.asyncio.process;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.support.Facility.POSIX;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.asyncio.Asyncio;
import io.asyncio.Future;
import io.asyncio.net.Protocol;
import io.asyncio.net.Transport;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamWriter;
import io.asyncio.support.Needs;
import io.asyncio.support.OnAnyLoop;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class PipesTest extends OnAnyLoop {
    @Test
    @Tag("P8")
    void aReadPipeClosesAtItsEndWhateverEofReceivedReturns() throws Exception {
        run(() -> {
            List<String> events = new ArrayList<>();
            Future<Throwable> lost = getRunningLoop().createFuture();
            Protocol protocol = new Protocol() {
                @Override
                public void dataReceived(byte[] data) {
                    events.add(text(data));
                }

                @Override
                public boolean eofReceived() {
                    return events.add("eof");
                }

                @Override
                public void connectionLost(Throwable cause) {
                    lost.setResult(cause);
                }
            };
            Transport transport = await(Pipes.connectReadPipe(() -> protocol, new ByteArrayInputStream(bytes("data"))))
                    .transport();
            assertFails(UnsupportedOperationException.class, "only for reading", () -> transport.write(bytes("x")));
            assertNull(await(lost));
            assertEquals(List.of("data", "eof"), events);
        });
    }

    @Test
    @Tag("P8")
    @Needs(POSIX)
    void aWritePipeLearnsOfItsReadersCloseAtTheNextWrite() throws Exception {
        Pipe pipe = Pipe.open();
        run(() -> {
            StreamWriter writer = Pipes.openWriter(Channels.newOutputStream(pipe.sink()));
            pipe.source().close();
            writer.write(bytes("x"));
            assertThrows(IOException.class, writer::flush);
            assertFalse(pipe.sink().isOpen());
        });
    }

    @Test
    @Tag("P8")
    void aRegularFileIsTakenAndIsWholeOnceItsPipeHasClosed(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("file.gz");
        byte[] content = noise(1 << 20);
        run(() -> {
            StreamWriter writer = Pipes.openWriter(new GZIPOutputStream(Files.newOutputStream(file)));
            writer.write(content);
            writer.close();
            writer.waitClosed();
            assertArrayEquals(
                    content,
                    Pipes.openReader(new GZIPInputStream(new ByteArrayInputStream(Files.readAllBytes(file))))
                            .readAll());
        });
    }

    @Test
    void aCloseThatFailsReachesTheWriter() throws Exception {
        run(() -> {
            StreamWriter writer = Pipes.openWriter(new ByteArrayOutputStream() {
                @Override
                public void close() throws IOException {
                    throw new IOException("disk full");
                }
            });
            writer.close();
            assertFails(IOException.class, "disk full", writer::waitClosed);
        });
    }

    @Test
    void bytesThatCameBeforeAFailureAreReadFirst() throws Exception {
        InputStream broken = new InputStream() {
            @Override
            public int read() throws IOException {
                throw new IOException("bad sector");
            }

            @Override
            public int read(byte[] target, int offset, int length) throws IOException {
                return read();
            }
        };
        run(() -> {
            StreamReader reader =
                    Pipes.openReader(new SequenceInputStream(new ByteArrayInputStream(bytes("line\n")), broken));
            untilThreadsEnd("asyncio-pipe-reader");
            assertEquals("line\n", text(reader.readLine()));
            assertFails(IOException.class, "bad sector", reader::readLine);
        });
    }

    @Test
    void aWritePipeHoldsItsWriterBackUntilItIsRead() throws Exception {
        Pipe pipe = Pipe.open();
        byte[] content = noise(2 << 20);
        run(() -> {
            StreamWriter writer = Pipes.openWriter(Channels.newOutputStream(pipe.sink()));
            writer.write(content);
            Future<Void> drained = Asyncio.createTask(writer::drain);
            untilInCall("asyncio-pipe-writer", "write");
            assertFalse(drained.isDone());
            writer.writeEof();
            assertArrayEquals(
                    content,
                    Pipes.openReader(Channels.newInputStream(pipe.source())).readAll());
            await(drained);
        });
    }

    @Test
    void aFileCanBeSentIntoAPipe(@TempDir Path directory) throws Exception {
        byte[] content = noise(1 << 20);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (FileChannel file = FileChannel.open(Files.write(directory.resolve("file"), content))) {
            run(() -> assertEquals(content.length, Pipes.openWriter(out).sendFile(file)));
        }
        assertArrayEquals(content, out.toByteArray());
    }

    @Test
    void theEndOfTheRunFlushesAWritePipe() throws Exception {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        byte[] content = noise(1 << 20);
        run(() -> await(Pipes.connectWritePipe(() -> new Protocol() {}, out))
                .transport()
                .write(content));
        assertArrayEquals(content, out.toByteArray());
    }

    @Test
    void pipesThatAreBlockedEndWithTheirTransports() throws Exception {
        Pipe silent = Pipe.open();
        Pipe full = Pipe.open();
        try (var unwritten = silent.sink();
                var unread = full.source()) {
            run(() -> {
                Pipes.openReader(Channels.newInputStream(silent.source()));
                StreamWriter writer = Pipes.openWriter(Channels.newOutputStream(full.sink()));
                writer.write(new byte[1 << 20]);
                untilInCall("asyncio-pipe-reader", "read");
                untilInCall("asyncio-pipe-writer", "write");
                writer.transport().abort();
            });
            org.awaitility.Awaitility.await()
                    .until(() -> !silent.source().isOpen() && !full.sink().isOpen());
        }
    }

    @Test
    void aCancelledConnectClosesTheStream() throws Exception {
        Pipe pipe = Pipe.open();
        run(() -> {
            Pipes.connectWritePipe(() -> new Protocol() {}, Channels.newOutputStream(pipe.sink()))
                    .cancel();
            assertNull(Pipes.openReader(Channels.newInputStream(pipe.source())).read(1));
        });
    }
}
