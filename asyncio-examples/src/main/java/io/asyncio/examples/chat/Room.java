package io.asyncio.examples.chat;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.LinkedHashSet;
import java.util.Set;

/** Who is in the chat. All members live on one loop, so it needs no lock. */
final class Room {
    private final Set<Member> members = new LinkedHashSet<>();
    private int arrivals;

    /** Returns the newcomer's name. */
    String join(Member member) {
        String name = "guest" + ++arrivals;
        tellOthers(member, "* " + name + " joined");
        members.add(member);
        return name;
    }

    void leave(Member member, String name) {
        members.remove(member);
        tellOthers(member, "* " + name + " left");
    }

    void tellOthers(Member speaker, String line) {
        byte[] bytes = (line + "\n").getBytes(UTF_8);
        for (Member member : members) {
            if (member != speaker) {
                member.hear(bytes);
            }
        }
    }
}
