// Made-up invoices and the fields to read from them. Some lack an order number, and one has a date
// that could be read in two ways.

export const FIELDS = [
  { name: "Supplier", question: "Which company issued the invoice?", type: "text" },
  { name: "Invoice", question: "What is the invoice number?", type: "text" },
  { name: "Order", question: "What is the purchase order?", type: "text" },
  { name: "Due", question: "When is payment due?", type: "date" },
  { name: "Total", question: "What is the total to pay?", type: "money" },
];

export const INVOICES = [
  {
    name: "0301.pdf",
    pages: [
      `Harbour Print Ltd
14 Quay Street, Aldermouth

Invoice number: HP-20418
Invoice date: 3 March 2025
Purchase order: PO-7731
Bill to: Wren & Okonjo Architects

Item\tQuantity\tAmount
Brochures, A5\t500\t£420.00
Site boards\t4\t£280.00
VAT at 20%\t\t£140.00
Total\t\t£840.00

Payment is due by 2 April 2025.`,
    ],
  },
  {
    name: "0302.pdf",
    pages: [
      `Invoice 2025-114

From: Lindqvist Timber AB
To: Wren & Okonjo Architects
Issued: 2025-03-06
Due date: 2025-04-05
Your purchase order: PO-7740

Description\tAmount
Oak boards, 40 m²\t1.860,00 €
Freight\t215,50 €
Total to pay\t2.075,50 €`,
    ],
  },
  {
    name: "0303.pdf",
    pages: [
      `Northgate Couriers
Unit 6, Mill Lane, Skerrow

Invoice no: NC-5562
Customer: Wren & Okonjo Architects
Purchase order: PO-7752
Payment due: 04/05/2025

Service\tTrips\tAmount
Same-day delivery\t6\t£108.00
Overnight parcel\t3\t£28.50
Waiting time\t1\t£12.00
Total due\t\t£148.50

Please quote the invoice number when you pay. Parcels are insured for up to £50 each.`,
    ],
  },
  {
    name: "0304.pdf",
    pages: [
      `Dear Ms Wren,

Please find below our invoice for the survey of the old chapel. The invoice number is S-0932.

The survey took two days, and the drawings were sent to you on 11 March 2025. The total to pay is £1,920.00, including VAT. Payment is due by 14 April 2025.

Yours sincerely,
Halloran Surveys`,
    ],
  },
  {
    name: "0305.pdf",
    pages: [
      `Brightwell Energy
Electricity invoice

Invoice number: 88104527
Customer: Wren & Okonjo Architects
Period: 1 February to 28 February 2025

Meter\tPrevious\tPresent\tkWh
Day\t41,220\t42,105\t885
Night\t9,870\t10,032\t162

`,
      `Charge\tAmount
Electricity\t£261.75
Standing charge\t£16.80
VAT at 20%\t£55.71
Total to pay\t£334.26

Payment is due on 28 March 2025.`,
    ],
  },
  {
    name: "0306.pdf",
    pages: [
      `Invoice

Supplier: Fern Office Care
Invoice number: F-1187
Date: 20 March 2025
Purchase order: PO-7768
Due date: 19 April 2025

Work\tHours\tAmount
Weekly cleaning\t16\t£352.00
Windows\t3\t£75.00
Total\t\t£427.00`,
    ],
  },
  {
    name: "0307.pdf",
    pages: [
      `Tessel Software Inc.
500 Alder Avenue, Portland, Oregon

Invoice #: INV-30982
Date of issue: March 24, 2025
Date due: April 23, 2025
Billed to: Wren & Okonjo Architects

Plan\tSeats\tAmount
Drafting, one year\t3\tUSD 1,440.00
Discount\t\tUSD -144.00
Total due\t\tUSD 1,296.00`,
    ],
  },
  {
    name: "0308.pdf",
    pages: [
      `Raman Model Makers
The Old Bakery, Aldermouth

Invoice number: RM-207
Purchase order: PO-7781
Invoice date: 27 March 2025

Scale model of the library, 1:100\t£2,150.00
Display case\t£310.00
Total to pay\t£2,460.00

Payment is due by 26 April 2025, by bank transfer.`,
    ],
  },
];
