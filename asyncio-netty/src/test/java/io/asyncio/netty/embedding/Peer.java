package io.asyncio.netty.embedding;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.Random;

/** The other end of a connection: a blocking socket, with text of one byte to the character. */
record Peer(Socket socket) implements AutoCloseable {
    static Peer connect(int port) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(30_000);
        socket.setTcpNoDelay(true);
        return new Peer(socket);
    }

    static byte[] bytes(String text) {
        return text.getBytes(ISO_8859_1);
    }

    static String text(byte[] bytes) {
        return new String(bytes, ISO_8859_1);
    }

    static byte[] noise(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }

    Peer send(String text) throws IOException {
        socket.getOutputStream().write(bytes(text));
        return this;
    }

    Peer halfClose() throws IOException {
        socket.shutdownOutput();
        return this;
    }

    String read(int count) throws IOException {
        return text(socket.getInputStream().readNBytes(count));
    }

    byte[] readAllBytes() throws IOException {
        return socket.getInputStream().readAllBytes();
    }

    String readAll() throws IOException {
        return text(readAllBytes());
    }

    /** Reads to a reset, which must come in place of an end. */
    String readUntilCut() {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        assertThrows(SocketException.class, () -> socket.getInputStream().transferTo(all));
        return text(all.toByteArray());
    }

    void reset() throws IOException {
        socket.setSoLinger(true, 0);
        socket.close();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
