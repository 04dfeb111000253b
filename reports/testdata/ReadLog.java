import java.util.TreeMap;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogReader;

/** Prints each tag of an interval log with its count, start, p50, p90, p99 and max. */
public class ReadLog {
    public static void main(String[] args) throws Exception {
        var sums = new TreeMap<String, Histogram>();
        var reader = new HistogramLogReader(args[0]);
        for (Histogram next; (next = (Histogram) reader.nextIntervalHistogram()) != null; ) {
            Histogram sum = sums.putIfAbsent(next.getTag(), next);
            if (sum != null) {
                sum.add(next);
            }
        }
        sums.forEach((tag, h) -> System.out.printf("%s %d %d %d %d %d %d%n", tag, h.getTotalCount(), h.getStartTimeStamp(),
            h.getValueAtPercentile(50), h.getValueAtPercentile(90), h.getValueAtPercentile(99), h.getMaxValue()));
    }
}
